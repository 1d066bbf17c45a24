"""The `flatrate` command, whose experiment files can name Python code."""

import signal
import sys
import traceback

from . import _native
from ._library import Library


def main() -> int:
    # Every finished run is already on the disk, so Ctrl-C need only end the process.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # A Slurm job starts in the folder of results, from which nothing may be imported.
    start = "import sys; sys.path = [*filter(None, sys.path)]; import flatrate.__main__ as m"
    launcher = [sys.executable, "-c", f"{start}; sys.exit(m.main())"]
    # Standard output is for results, which Rust writes, and not for what a method prints.
    sys.stdout = sys.stderr
    try:
        library = Library()
        succeeded = _native.command(["flatrate", *sys.argv[1:]], launcher, library)
        for effect in library.side_effects():
            print("warning:", effect)
        return 0 if succeeded else 1
    except BaseException as error:
        own = error.__traceback__ and error.__traceback__.tb_next
        if isinstance(error, _native.Error) and not own and not error.__cause__:
            print("error:", error, *getattr(error, "__notes__", []), file=sys.stderr)
        else:
            traceback.print_exception(type(error), error, own)
        return 2


if __name__ == "__main__":
    sys.exit(main())
