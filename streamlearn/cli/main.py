"""The `streamlearn` command. A command's module is imported only when it runs."""

import atexit
import gc
import os
import signal
import sys
from importlib import import_module
from typing import Any, NoReturn

import click

from streamlearn import __version__
from streamlearn.errors import StreamlearnError
from streamlearn.text.escape import escape

# Each command: its module in this package, which has a function of its name, and its summary.
COMMANDS = {
    "learn": ("learn", "Learn from files or standard input, printing each change."),
    "serve": ("serve", "Run as a daemon that learns from clients and files."),
    "send": ("send", "Feed a running daemon."),
    "forget": ("forget", "Withdraw inputs that should never have been fed."),
    "check": ("check", "Say which inputs the grammar accepts."),
    "parse": ("parse", "Print the tree, template or heads that the grammar gives each input."),
    "show": ("show", "Print the grammar."),
    "templates": ("templates", "List the kinds of line in a log, with their counts."),
    "adjust": ("templates", "Say what matters in a log, and what does not."),
    "export": ("export", "Print the grammar for NLTK, Lark, llama.cpp or Graphviz, or as JSON."),
    "generate": ("generate", "Print sentences that the grammar accepts."),
    "reduce": ("reduce", "Rewrite lines by the reduction system."),
    "characteristic": ("characteristic", "Print the sentences that suffice to learn a grammar."),
    "why": ("why", "Explain a verdict, or why two phrases are in one class."),
    "diff": ("diff", "Say what changed between two versions."),
    "report": ("report", "Write a page of curves, derivations, classes and versions."),
    "tune": ("tune", "Find the learner that suits some sentences."),
    "log": ("log", "Print the changes of hypothesis."),
    "oracle": ("oracle", "Answer the queries of a learner of trees or strings."),
    "answers": ("answers", "List the answers that a learner has had."),
    "correct": ("answers", "Change one of those answers."),
    "backup": ("backup", "Copy a state, also while it is in use."),
    "status": ("status", "Say how far a learner has got."),
}

OUT_OF_MEMORY = "out of memory"  # the key, in click's context, of a better message for that


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            from difflib import get_close_matches

            for near in () if ctx.resilient_parsing else get_close_matches(cmd_name, COMMANDS, 1):
                ctx.fail(f"No such command {cmd_name!r}. Did you mean {near!r}?")
            return None
        module = import_module(f"streamlearn.cli.{COMMANDS[cmd_name][0]}")
        command: click.Command = getattr(module, cmd_name)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in COMMANDS.items()])

    def invoke(self, ctx: click.Context) -> Any:
        """Turn what a user can cause into a message and an exit status."""
        _fill_standard_streams()
        # Commands make many tuples and few cycles. By default Python looks for those after every
        # 700 new objects, and through all objects at exit.
        gc.set_threshold(50_000)
        atexit.register(gc.freeze)
        try:
            try:
                return super().invoke(ctx)
            finally:
                if sys.stdout:
                    sys.stdout.flush()
        except KeyboardInterrupt:
            sys.exit(128 + signal.SIGINT)
        except BrokenPipeError:
            _drop_output()
            sys.exit(128 + signal.SIGPIPE)
        except StreamlearnError as error:
            _fail(str(error))
        except OSError as error:
            _drop_output()
            _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        except MemoryError:
            pass  # the message needs memory too, which the traceback holds on to
        return _fail(ctx.meta.get(OUT_OF_MEMORY, "out of memory"))


def _fill_standard_streams() -> None:
    """A closed one would be taken by the next file to be opened, and we would print into that."""
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= 2:
        pass
    os.close(descriptor)


def _drop_output() -> None:
    """Keep the interpreter from trying again, at exit, to write what could not be written."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)


def _fail(message: str) -> NoReturn:
    click.echo("streamlearn: " + "\n".join(map(escape, message.split("\n"))), err=True)
    sys.exit(2)


def _print_version(ctx: click.Context, _option: click.Parameter, wanted: bool) -> None:
    if wanted:
        try:
            import_module("streamlearn.learners.substitution.engine")
            how = "compiled engine"
        except StreamlearnError as error:
            how = str(error)
        click.echo(f"streamlearn {__version__} ({how})")
        ctx.exit()


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.option(
    "--version",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_print_version,
    help="Show the version, and whether the engine is compiled.",
)
def main() -> None:
    """Learn a grammar from a stream while it runs.

    It learns from sentences, logs, dependency trees, or a program's inputs. `learn --help` says
    how to choose.

    \b
    Example:
      printf '%s\\n' 'the man died.' 'the man ordered dinner.' 'the dog died.' > corpus.txt
      streamlearn learn --state my-state corpus.txt
      echo 'the dog ordered dinner.' | streamlearn check --state my-state
    """
