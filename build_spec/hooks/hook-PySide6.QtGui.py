"""Takes only the plug-ins that a desktop window needs, before the others can pull in GTK, QML and PDF."""

from pathlib import Path

from PyInstaller.utils.hooks.qt import add_qt6_dependencies

_NEEDED = (
    *("qcocoa", "qoffscreen", "qwayland-generic", "qwindows", "qxcb"),
    *("qsvg", "qsvgicon", "qxdgdesktopportal", "xdg-shell", "adwaita", "bradient"),
    *("composeplatforminputcontextplugin", "ibusplatforminputcontextplugin"),
)

hiddenimports, _binaries, datas = add_qt6_dependencies(__file__)
binaries = [
    (source, folder)
    for source, folder in _binaries
    if "plugins" not in Path(folder).parts or Path(source).stem.removeprefix("lib") in _NEEDED
]
