"""Entry point: the window, or a subcommand."""

import io
import sys
from pathlib import Path


def names_a_file(argument: str) -> bool:
    """Commands and options are bare words, so a dot or a folder marks a file, even one that is missing."""
    path = Path(argument)
    return not argument.startswith("-") and (bool(path.suffix) or len(path.parts) > 1)


def main() -> None:
    arguments = sys.argv[1:]
    if not arguments or names_a_file(arguments[0]):
        from gui.application import open_window

        sys.exit(open_window([Path(argument) for argument in arguments]))

    from cli.app import app

    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    app(prog_name="siftcast")


if __name__ == "__main__":
    main()
