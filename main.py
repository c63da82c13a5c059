"""Entry point: the window, or a subcommand."""

import gc
import io
import os
import sys
from pathlib import Path


def names_a_file(argument: str) -> bool:
    """Commands and options are bare words, so a dot or a folder marks a file, even one that is missing."""
    path = Path(argument)
    return not argument.startswith("-") and (bool(path.suffix) or len(path.parts) > 1)


def prepare_standalone() -> None:
    """A standalone build may have no console, and may lie in a folder that cannot be written."""
    from multiprocessing import freeze_support

    from platformdirs import user_cache_path

    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, Path(os.devnull).open("w", encoding="utf-8"))  # noqa: SIM115
    # A library's lock can start a helper process, which is this program again.
    freeze_support()
    # numba drops what another program has cached, and Windows has two.
    cache = user_cache_path("Siftcast", appauthor=False) / Path(sys.executable).stem
    os.environ.setdefault("NUMBA_CACHE_DIR", str(cache))


def main() -> None:
    if getattr(sys, "frozen", False):
        prepare_standalone()
    arguments = sys.argv[1:]
    if not arguments or names_a_file(arguments[0]):
        gc.disable()  # The window collects by a timer, and collecting amid its imports only delays it.
        from gui.application import open_window

        sys.exit(open_window([Path(argument) for argument in arguments]))

    from cli.app import app

    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    app(prog_name="siftcast")


if __name__ == "__main__":
    main()
