"""`streamlearn forget`."""

import os
import sys

import click

from streamlearn.cli.inputs import input_paths
from streamlearn.cli.options import Given, decoded, json_option, open_state, with_settings
from streamlearn.cli.process import end_at_ctrl_c
from streamlearn.cli.reach import running_daemon, settings_of
from streamlearn.cli.render import write_log
from streamlearn.errors import InputError, StreamlearnError
from streamlearn.learners.registry import kind_of
from streamlearn.settings import Settings
from streamlearn.store.events import decode, encode
from streamlearn.text.fields import typed
from streamlearn.text.files import STDIN, read_texts, source_name
from streamlearn.text.notation import TextReader
from streamlearn.wording import Facts


@click.command()
@with_settings("state", "connecting", "token", "input", "memory")
@click.option(
    "--file", metavar="FILE", help="Withdraw each line of this file; - is standard input."
)
@click.option("--erase", is_flag=True, help="Write the state again, so that no file holds them.")
@json_option
@click.argument("sentences", nargs=-1, metavar="[SENTENCE]...")
def forget(
    given: Given, file: str | None, erase: bool, as_json: bool, sentences: tuple[str, ...]
) -> None:
    """Withdraw inputs that should never have been fed.

    This makes one new version, with the language of a run that never had them. In a log, it drops
    the template that takes each line. Older versions stay, and so does the text, unless you give
    --erase. With no SENTENCE or --file it reads standard input, which keeps a secret out of the
    shell's history.

    \b
    Example:
      streamlearn forget --state my-state 'the dog died.'
    """
    end_at_ctrl_c()
    client = running_daemon(given)
    settings = settings_of(client.hello, given) if client else open_state(given).settings
    texts = [typed(text, settings.field) for text in decoded(sentences)]
    if file or not sentences:
        texts += _read(input_paths([file or STDIN])[0], settings)
    try:
        if client:
            with client:
                event = client.erase(texts) if erase else client.forget(texts)
        else:
            event = _forget_here(given, texts, erase)
    except StreamlearnError as error:
        if any(map(os.path.isfile, sentences)):
            raise InputError(f"{error}; to withdraw a file's lines, give it as --file") from None
        raise
    write_log(encode([event]), as_json)
    if erase and not event["purged"]:
        sys.exit(2)


def _read(path: str, settings: Settings) -> list[str]:
    texts = []
    reader = TextReader(kind_of(settings).notation(), settings, path, asking=True)
    for lines, _ in read_texts(path, reader):
        for line, cause, _ in lines.refusals:
            raise InputError(f"{source_name(path)}:{line}: {cause}; nothing was withdrawn")
        texts += lines.texts
    return texts


def _forget_here(given: Given, texts: list[str], erase: bool) -> Facts:
    from streamlearn.daemon import erasing
    from streamlearn.daemon.running import apply_once, held, load
    from streamlearn.learners.abilities import withdraw
    from streamlearn.store.journal import Step

    kind = kind_of(open_state(given).settings)
    written = kind.notation()
    items = written.parse_all(written.receive(texts, 0, kind.settings.max_line))
    with held(given) as state:
        if erase:
            facts = erasing.erase(kind_of(state.settings), state, items)
            apply_once(load(state), lambda _: Step())  # which writes the other files again
            return facts
        step = apply_once(load(state), lambda model: withdraw(model, items))
    return decode(encode(step.events))[0]
