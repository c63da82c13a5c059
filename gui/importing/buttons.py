"""The OK and Cancel of a dialog."""

from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QPushButton

_STANDARD = QDialogButtonBox.StandardButton


def ok_and_cancel(dialog: QDialog) -> tuple[QDialogButtonBox, QPushButton]:
    """The pair in the platform's order, and the OK among them."""
    buttons = QDialogButtonBox(_STANDARD.Ok | _STANDARD.Cancel)
    buttons.accepted.connect(dialog.accept)
    buttons.rejected.connect(dialog.reject)
    for each in buttons.buttons():
        # Some desktops add stock icons that clash with the theme.
        each.setIcon(QIcon())
    return buttons, buttons.button(_STANDARD.Ok)
