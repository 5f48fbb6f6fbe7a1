"""`streamlearn forget`."""

import os

import click

from streamlearn.cli.inputs import input_paths
from streamlearn.cli.options import Given, decoded, json_option, open_state, with_settings
from streamlearn.cli.process import end_at_ctrl_c
from streamlearn.cli.reach import running_daemon, settings_of
from streamlearn.cli.render import write_log
from streamlearn.errors import InputError, StreamlearnError
from streamlearn.settings import Settings
from streamlearn.store.events import decode, encode
from streamlearn.text.fields import typed
from streamlearn.text.files import STDIN, read_texts, source_name
from streamlearn.text.notation import Notation, TextReader
from streamlearn.wording import Facts


@click.command()
@with_settings("state", "connecting", "token", "input")
@click.option(
    "--file", metavar="FILE", help="Withdraw each line of this file; - is standard input."
)
@json_option
@click.argument("sentences", nargs=-1, metavar="[SENTENCE]...")
def forget(given: Given, file: str | None, as_json: bool, sentences: tuple[str, ...]) -> None:
    """Withdraw sentences that should never have been fed.

    This makes one new version, with the language of a run that never had them. It is no erasure:
    older versions stay, and so does the text. With no SENTENCE or --file it reads standard input.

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
                event = client.forget(texts)
        else:
            event = _forget_here(given, texts)
    except StreamlearnError as error:
        if any(map(os.path.isfile, sentences)):
            raise InputError(f"{error}; to withdraw a file's lines, give it as --file") from None
        raise
    write_log(encode([event]), as_json)


def _read(path: str, settings: Settings) -> list[str]:
    texts = []
    for lines, _ in read_texts(path, TextReader(Notation(str), settings, path, asking=True)):
        for line, cause, _ in lines.refusals:
            raise InputError(f"{source_name(path)}:{line}: {cause}; nothing was withdrawn")
        texts += lines.texts
    return texts


def _forget_here(given: Given, texts: list[str]) -> Facts:
    from streamlearn.daemon.running import apply_once, opened
    from streamlearn.learners.base import withdraw
    from streamlearn.learners.registry import kind_of

    settings = open_state(given).settings
    written = kind_of(settings).notation()
    items = written.parse_all(written.receive(texts, 0, settings.max_line))
    with opened(given) as learner:
        step = apply_once(learner, lambda model: withdraw(model, items))
    return decode(encode(step.events))[0]
