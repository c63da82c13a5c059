"""Runs first in the Windows build, and does nothing on real Windows."""

import ctypes
import sys

if sys.platform == "win32" and hasattr(ctypes.windll.ntdll, "wine_get_version"):
    from PySide6.QtGui import QGuiApplication

    # Qt aborts when it asks Wine for the desktop's colours.
    QGuiApplication.setDesktopSettingsAware(False)
