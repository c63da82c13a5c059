"""Replaces PyInstaller's hook, which takes every compiler and test that torch ships."""

from PyInstaller import isolated
from PyInstaller.utils.hooks import collect_data_files, collect_dynamic_libs


@isolated.decorate
def _loaded_with_torch() -> tuple[list[str], list[str]]:
    """The modules that importing torch loads, and the files whose source it reads."""
    import linecache
    import sys
    from importlib import import_module
    from pathlib import Path

    folder = Path(import_module("torch").__path__[0])
    sources = [Path(name).relative_to(folder) for name in linecache.cache if folder in Path(name).parents]
    return [name for name in sys.modules if name.startswith("torch")], [path.as_posix() for path in sources]


hiddenimports, _sources = _loaded_with_torch()
warn_on_missing_hiddenimports = False
binaries = collect_dynamic_libs("torch", search_patterns=["lib/*.dll", "lib/*.dylib", "lib/*.so*"])
# torch will not start without this program, nor without those sources.
datas = collect_data_files("torch", include_py_files=True, includes=["bin/torch_shm_manager", *_sources])
bindepend_symlink_suppression = ["**/torch/lib/*.so*"]
