"""Reduced grammars, kept in the state so that a version is reduced only once.

They are a cache in the checkpoint's format, and the only files that a reading command writes. It
holds no lock, so it takes the journal's stamp before it reads: a grammar is neither kept nor
trusted unless the journal still has that commit. Failing to keep one is no error.
"""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from time import process_time

import msgpack

from streamlearn.errors import StreamlearnError
from streamlearn.grammar.cfg import Grammar, Nonterminal, Pattern, Symbol, substitute
from streamlearn.store import checkpoint
from streamlearn.store.journal import Stamp
from streamlearn.store.state import State

KEPT = 4  # versions; the one that was used longest ago goes first
WORTH_KEEPING = 0.1  # seconds that a grammar took to make
PREFIX = "grammar-"


def kept(state: State, version: int, stamp: Stamp, make: Callable[[], Grammar]) -> Grammar:
    """The version's grammar from its file, or else from `make`."""
    path = state.path / f"{PREFIX}{version}"
    if (grammar := _read(path, version)) is not None:
        return grammar
    started = process_time()
    grammar = make()
    with suppress(OSError, StreamlearnError, MemoryError):
        # Release 0.1.0 would neither tie the file to the journal nor remove it.
        if state.format > 1 and state.path.stat().st_uid == os.geteuid():
            path.unlink(missing_ok=True)  # or an unusable one would be warned of for ever
            if process_time() - started >= WORTH_KEEPING:
                _write(state, path, version, stamp, grammar)
    return grammar


def _read(path: Path, version: int) -> Grammar | None:
    saved = checkpoint.read(path) if os.access(path, os.R_OK) else None
    if not saved or saved.facts["version"] != version:
        return None
    with suppress(OSError):
        os.utime(path)
    rows = msgpack.unpackb(saved.parts["nonterminals"], use_list=False)
    nonterminals = list(map(Nonterminal._make, rows))
    # A pattern comes back as a plain tuple, which is equal to it.
    patterns: dict[Symbol, Symbol] = {
        (one := Pattern(*row)): one for row in saved.facts["patterns"]
    }
    if patterns:
        nonterminals = [
            one._replace(bodies=substitute(one.bodies, patterns)) for one in nonterminals
        ]
    return Grammar(tuple(nonterminals))


def _write(state: State, path: Path, version: int, stamp: Stamp, grammar: Grammar) -> None:
    patterns = [one for one in grammar.terminals() if isinstance(one, Pattern)]
    parts = {"nonterminals": memoryview(msgpack.packb(grammar.nonterminals))}
    checkpoint.write(path, {"version": version, "patterns": patterns}, parts, stamp)
    with state.journal() as journal:
        if not journal.has(stamp):  # input was erased as we wrote
            path.unlink()
    files = sorted(state.path.glob(f"{PREFIX}*"), key=lambda file: file.stat().st_mtime_ns)
    for file in files[:-KEPT]:
        file.unlink()
