"""Replaces PyInstaller's hook, which takes every compiler and test that torch ships."""

from PyInstaller import isolated
from PyInstaller.utils.hooks import collect_data_files, collect_dynamic_libs


@isolated.decorate
def _loaded_with_torch() -> list[str]:
    import sys
    from importlib import import_module

    import_module("torch")
    return [name for name in sys.modules if name.startswith("torch")]


hiddenimports = _loaded_with_torch()
warn_on_missing_hiddenimports = False
binaries = collect_dynamic_libs("torch", search_patterns=["lib/*.dll", "lib/*.dylib", "lib/*.so*"])
# torch will not start without this program, and it reads its own source as it starts.
datas = collect_data_files("torch", includes=["bin/torch_shm_manager"])
module_collection_mode = "pyz+py"
bindepend_symlink_suppression = ["**/torch/lib/*.so*"]
