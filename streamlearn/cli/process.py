"""How the interpreter is set up for a command that does one long job and exits."""

import gc
import signal


def end_at_ctrl_c() -> None:
    """Compiled code is deaf to Python's handler, so Ctrl-C would wait for a long call to return."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def collect_no_cycles() -> None:
    """A grammar is up to millions of tuples, and has no cycles."""
    gc.disable()
