"""Every setting, in one table.

A field named `max_tokens` is the flag `--max-tokens`, the variable `STREAMLEARN_MAX_TOKENS` and the
TOML key `max_tokens`. Its group says which commands take it. A state remembers the settings of the
`language` group, because its journal means nothing without them.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Literal, NamedTuple, TypeVar

from streamlearn.errors import StreamlearnError

T = TypeVar("T")
Group = Literal[
    "state", "language", "input", "memory", "learning", "asking", "serving", "connecting", "token"
]

KiB, MiB, GiB = 1 << 10, 1 << 20, 1 << 30


class Conflict(StreamlearnError):
    """A setting contradicts what a state remembers."""


class About(NamedTuple):
    group: Group
    help: str
    metavar: str | None = None  # SIZE also takes a unit, as in 2G
    choices: tuple[str, ...] = ()
    least: float = 0
    most: float | None = None
    adds: bool = False  # whether its values go before those of a file or preset, not in their place
    fixed: bool = True  # whether a state that remembers it refuses another value
    absent: Any = None  # its value in a state that is older than it, if that is not the default


def setting(default: T, group: Group, help: str, metavar: str | None = None, **more: Any) -> T:
    """A row of the table. The default's type is the setting's: a tuple is a repeatable string."""
    return field(default=default, metadata={"about": About(group, help, metavar, **more)})


@dataclass(frozen=True)
class Settings:
    state: str = setting("", "state", "The folder where the learner lives.", "DIR")

    learner: str = setting(
        "", "language", "Name the learner; by default other flags choose.", "NAME"
    )
    tokens: str = setting(
        "words",
        "language",
        "How a line is cut up.",
        choices=("words", "whitespace", "chars", "log"),
    )
    token_rules: int = setting(
        2, "language", "1 has release 0.1.0's punctuation and \\w.", least=1, most=2, absent=1
    )
    lowercase: bool = setting(False, "language", "Fold case.")
    k: int = setting(0, "language", "Tokens that substitutes must share at the start.", most=16)
    l: int = setting(0, "language", "Tokens that substitutes must share at the end.", most=16)
    caution: int = setting(
        0, "language", "Use the cautious learner, from 1 (lenient) to 5 (strict).", most=5
    )
    weighted: bool = setting(False, "language", "Learn a small grammar with probabilities.")

    trees: bool = setting(False, "language", "Learn from dependency trees and a teacher.")
    strings: bool = setting(False, "language", "Learn a program's input language by asking it.")
    label: str = setting(
        "form", "language", "The CoNLL-U column for words.", choices=("form", "lemma", "upos")
    )
    lift: bool = setting(False, "language", "Make non-projective trees projective.", fixed=False)
    field: str = setting(
        "",
        "language",
        "Take the text from this JSON field, or CSV or TSV column.",
        "NAME",
        fixed=False,
    )
    message: str = setting(
        "", "language", "Take the message from the first group of this pattern.", "REGEX"
    )
    mask: tuple[str, ...] = setting(
        (), "language", "Put <*> for the tokens that a match touches.", "REGEX", adds=True
    )
    mask_token: tuple[str, ...] = setting(
        (), "language", "Put <*> for each token that matches in full.", "REGEX", adds=True
    )
    open_classes: int = setting(
        0, "language", "A place that has held this many different words takes any.", most=1000
    )

    matters: tuple[str, ...] = setting(
        (), "language", "In a log, never hide this word or number in a slot.", "WORD", adds=True
    )
    ignore: tuple[str, ...] = setting(
        (), "language", "In a log, take this word for a value.", "WORD", adds=True
    )

    encoding: str = setting("utf-8", "input", "The encoding of the input.", "NAME")
    prose: bool = setting(False, "input", "Cut running text into sentences.")
    prose_language: str = setting("en", "input", "The language for --prose.", "CODE")
    plain: bool = setting(False, "input", "Take each line whole, whatever the input looks like.")
    whole_files: bool = setting(False, "input", "With --strings, take each file as one text.")
    max_tokens: int = setting(1000, "input", "Refuse a sentence with more tokens.", least=1)
    max_line: int = setting(MiB, "input", "Refuse a longer line.", "SIZE", least=1)

    max_memory: int = setting(
        0, "memory", "The most memory to use; 0 is what the system allows.", "SIZE"
    )
    max_work: int = setting(
        0, "learning", "Steps before a sentence is undecided; 0 is the engine's own limit."
    )
    audit: str = setting(
        "",
        "learning",
        "Learn trees by the paper's table, and test it within a budget or in full.",
        choices=("auto", "full"),
    )
    max_queries: int = setting(0, "asking", "Ask at most this many more queries; 0 is no limit.")
    keep_snapshots: int = setting(10, "learning", "How many snapshot files to keep.", least=1)
    log_size: int = setting(16 * MiB, "learning", "Rotate changes.jsonl at this size.", "SIZE")
    keep_lines: bool = setting(False, "learning", "Store each alert's line as it was logged.")
    keep_logs: int = setting(4, "learning", "How many rotated logs to keep.", least=1, most=1000)

    listen: tuple[str, ...] = setting(
        (), "serving", "Also serve clients at unix:PATH or HOST:PORT.", "ADDR"
    )
    listen_text: tuple[str, ...] = setting(
        (), "serving", "Take plain lines at unix:PATH or HOST:PORT.", "ADDR"
    )
    max_message: int = setting(
        4 * MiB, "serving", "Refuse a longer message.", "SIZE", least=KiB, most=GiB
    )
    max_connections: int = setting(512, "serving", "Refuse further connections.", least=1)
    handshake_timeout: float = setting(
        5.0, "serving", "How long a TCP client has to give the token.", "SECONDS", least=0.01
    )
    oracle_timeout: float = setting(
        30.0, "asking", "How long an oracle may take over a query.", "SECONDS", least=0.01
    )

    connect: str = setting("", "connecting", "A daemon at unix:PATH or HOST:PORT.", "ADDR")
    token_file: str = setting("", "token", "The token for TCP, if not the state's own.", "FILE")

    def __post_init__(self) -> None:
        if self.open_classes == 1:
            raise StreamlearnError("--open-classes must be 2 or more, or 0 for none")
        if self.caution and (self.k or self.l):
            raise StreamlearnError(
                "--caution has no k and l; leave them out, or give -k 0 -l 0 if a preset sets them"
            )
        for name in ("mask", "mask_token", "open_classes"):
            if self.tokens == "chars" and getattr(self, name):
                raise StreamlearnError(f"{flag(name)} needs words, and --tokens chars makes none")

    @property
    def input(self) -> str:
        """What is learned from. This is `kind` in `status` and in snapshots."""
        return "trees" if self.trees else "strings" if self.strings else "sentences"

    def language(self) -> dict[str, Any]:
        """The settings that a state remembers."""
        return {name: getattr(self, name) for name in names("language")}


ABOUT: dict[str, About] = {row.name: row.metadata["about"] for row in fields(Settings)}
DEFAULTS = Settings()


def names(*groups: Group) -> list[str]:
    return [name for name, about in ABOUT.items() if about.group in groups]


def flag(name: str) -> str:
    return f"-{name}" if len(name) == 1 else "--" + name.replace("_", "-")


def recall(given: Mapping[str, Any], remembered: Mapping[str, Any]) -> Settings:
    """The settings for a state that remembers its language. `given` must not contradict it."""
    if unknown := sorted(remembered.keys() - ABOUT.keys()):
        raise StreamlearnError(
            f"the state uses the setting {unknown[0]!r}, which needs a newer streamlearn"
        )
    language = {name: ABOUT[name].absent or one for name, one in DEFAULTS.language().items()}
    for name, value in remembered.items():
        language[name] = tuple(value) if isinstance(value, list) else value
    for name, value in language.items():
        if ABOUT[name].adds and set(given.get(name, ())) <= set(value):
            given = {**given, name: value}  # a preset may once have added the others
        if ABOUT[name].fixed and given.get(name, value) != value:
            difference = _difference(name, given[name], Settings(**language))
            raise Conflict(f"{difference}; leave that setting out, or use a new state")
    return Settings(**{**language, **given})


def _difference(name: str, wanted: object, state: Settings) -> str:
    kept = getattr(state, name)
    if name in ("trees", "strings") and wanted:
        return f"the state learns from {state.input}, not {name} ({flag(name)})"
    if isinstance(kept, bool):
        return f"the state was made {'with' if kept else 'without'} {flag(name)}"
    if isinstance(kept, tuple):
        return f"the state was made with other patterns for {flag(name)}, which `status` shows"
    return f"{flag(name)} is {wanted!r} here, but the state was made with {kept!r}"
