"""The `biritz` command."""

import os
import signal
import sys

from biritz import _core


def main() -> int:
    # Python's handlers would wait for the command to return. It sets its own where it can save.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    return _core.run_command_line([os.fsencode(argument) for argument in sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
