"""The lcadvise command of this package."""

import os
import signal
import sys

from ._install import COMMAND


def main() -> None:
    # Python ignores these, and a program under `lcadvise run` would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    os.execv(COMMAND, [COMMAND, *sys.argv[1:]])


if __name__ == "__main__":
    main()
