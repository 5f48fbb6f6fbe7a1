"""How the interpreter is set up for a command that reads a learner and exits."""

import gc
import signal

import click

from streamlearn.cli.main import OUT_OF_MEMORY
from streamlearn.cli.progress import show_stages
from streamlearn.settings import Settings
from streamlearn.store.memory import limit_reached, memory_limit, stay_within


def end_at_ctrl_c() -> None:
    """Compiled code is deaf to Python's handler, so Ctrl-C would wait for a long call to return."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def prepare_to_read(settings: Settings, one_job: bool = True) -> None:
    """`one_job`: the command ends after one long job, and so need not collect garbage."""
    end_at_ctrl_c()
    if one_job:
        gc.disable()  # a grammar is up to millions of tuples, and has no cycles
    limit = memory_limit(settings)
    stay_within(limit)
    advice = "a state keeps all that it had" if settings.state else "--state keeps what is learned"
    click.get_current_context().meta[OUT_OF_MEMORY] = f"{limit_reached(limit)}; {advice}"
    show_stages()
