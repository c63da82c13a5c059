"""PyInstaller's recipe for all three systems. `python tasks.py build` runs it."""

import shutil
import sys
from importlib.metadata import files
from pathlib import Path

from build_spec import CONSOLE_PROGRAM, PROJECT, ROOT, VERSION, WINDOW_PROGRAM, contents
from build_spec.icons import write_icons
from build_spec.licences import write_licences

contents.refuse_cuda(map(str, files("torch")))
work = ROOT / "build" / sys.platform
write_icons(work)

app = Analysis(
    [str(ROOT / "main.py")],
    pathex=[str(ROOT)],
    datas=contents.data_files(),
    hiddenimports=contents.NAMED_IMPORTS,
    hookspath=[str(ROOT / "build_spec" / "hooks")],
    runtime_hooks=[str(ROOT / "build_spec" / "under_wine.py")] if sys.platform == "win32" else [],
    excludes=contents.UNUSED_MODULES,
    module_collection_mode=contents.AS_SOURCE,
)
collected = [*contents.used(app.binaries + app.datas), contents.version_record(work)]
contents.refuse_cuda(name for name, _, _ in collected)
sources = [source for _, source, kind in (*app.scripts, *app.pure, *collected) if kind != "SYMLINK"]
write_licences(work / "licences", map(Path, sources))
modules = PYZ(app.pure)


def program(path, **options):
    return EXE(modules, app.scripts, exclude_binaries=True, name=path.stem, upx=False, **options)


def windows_details(path):
    from PyInstaller.utils.win32 import versioninfo as info

    numbers = (*map(int, VERSION.split(".")), 0)
    texts = {
        "ProductName": "Siftcast",
        "FileDescription": "Siftcast",
        "ProductVersion": VERSION,
        "FileVersion": VERSION,
        "Comments": PROJECT["description"],
        "OriginalFilename": path.name,
    }
    table = info.StringTable("040904B0", [info.StringStruct(*text) for text in texts.items()])
    language = info.VarFileInfo([info.VarStruct("Translation", [0x0409, 1200])])
    details = info.VSVersionInfo(
        info.FixedFileInfo(numbers, numbers), [info.StringFileInfo([table]), language]
    )
    return {"icon": str(work / "siftcast.ico"), "version": details}


window, console = WINDOW_PROGRAM[sys.platform], CONSOLE_PROGRAM[sys.platform]
if sys.platform == "darwin":
    kinds = [
        {
            "CFBundleTypeName": name,
            "CFBundleTypeExtensions": suffixes,
            "CFBundleTypeRole": role,
            "LSHandlerRank": rank,
        }
        for name, suffixes, role, rank in (
            ("Siftcast workspace", ["siftcast"], "Editor", "Owner"),
            ("Price file", ["csv", "tsv", "txt", "xls", "xlsx", "ods"], "Viewer", "Alternate"),
        )
    ]
    BUNDLE(
        program(window, console=False),
        collected,
        Tree(str(work / "licences"), prefix="licences"),
        name="Siftcast.app",
        icon=str(work / "siftcast.icns"),
        bundle_identifier="org.siftcast.Siftcast",
        version=VERSION,
        info_plist={"CFBundleDocumentTypes": kinds, "NSHighResolutionCapable": True},
    )
else:
    programs = (
        [program(window)]
        if sys.platform == "linux"
        else [
            program(window, console=False, **windows_details(window)),
            program(console, **windows_details(console)),
        ]
    )
    COLLECT(*programs, collected, name=window.parent.name, upx=False)
    shutil.copytree(work / "licences", window.parent / "licences")
