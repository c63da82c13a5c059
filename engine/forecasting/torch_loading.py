"""Importing torch without freezing the window."""

import ctypes
import os
import sys
from importlib.util import find_spec
from pathlib import Path


def load_native_library() -> None:
    """An import holds the interpreter's lock for the third of a second that this takes; a ctypes call does not."""
    package = find_spec("torch")
    if sys.platform == "linux" and package and package.origin:
        library = Path(package.origin).parent / "lib" / "libtorch_cpu.so"
        # Where this fails, the import loads the library as usual.
        ctypes.CDLL(None).dlopen(bytes(library), os.RTLD_NOW)


load_native_library()
