"""Reduced grammars that are kept in a state."""

import errno
import os
import shutil
import stat
from pathlib import Path

import pytest

from streamlearn.grammar.cfg import Grammar, Nonterminal, Pattern
from streamlearn.learners.registry import open_hypothesis
from streamlearn.store import checkpoint, grammars
from streamlearn.store.state import State
from tests.analysis.states import learned
from tests.harness import files_with, run

LINES = ["the man ran", "the dog ran", "the man sat", "a cat sat", "hunter2 sat", "a big cat ran"]
STREAM = [tuple(line.split()) for line in LINES]


@pytest.fixture(autouse=True)
def keep_all(monkeypatch):
    monkeypatch.setattr(grammars, "WORTH_KEEPING", 0)


def files(state):
    return sorted(path.name for path in state.path.glob("*grammar-*"))


def is_read_back(state, version=None):
    hypothesis = open_hypothesis(state, version)
    hypothesis.grammar()
    return "rebuilt" not in vars(hypothesis)


@pytest.mark.parametrize("settings", [{}, {"k": 1, "l": 1}, {"caution": 1}], ids=str)
def test_a_version_is_reduced_once_and_stays_good_as_learning_goes_on(state, settings):
    own = learned(state, STREAM, **settings)
    first = open_hypothesis(own)
    made = first.grammar()
    assert stat.S_IMODE((state / f"grammar-{first.version}").stat().st_mode) == 0o600
    learned(state, [("something", "else")], **settings)
    assert is_read_back(own, first.version)
    assert open_hypothesis(own, first.version).grammar() == made
    assert "something" in open_hypothesis(own).grammar().terminals()


def test_neither_raw_rules_nor_pending_sentences_are_taken_for_the_version(state):
    own = learned(state, [*STREAM[:3], ("the", "dog", "sat")])
    open_hypothesis(own).grammar(raw=True)
    open_hypothesis(own).with_pending().grammar()
    assert not files(own)


def test_patterns_come_back_as_patterns(state):
    own = learned(state, STREAM)
    grammar = Grammar((Nonterminal("S", (("a", Pattern("<n>", r"\d+"), 0), ("b",))),))
    with own.journal() as journal:
        grammars.kept(own, 1, journal.stamp(), lambda: grammar)
        again = grammars.kept(own, 1, journal.stamp(), Grammar)
    assert again == grammar
    assert again.terminals()[1].regex == r"\d+"


def test_those_used_longest_ago_make_way(state):
    own = learned(state, STREAM)
    for version in range(1, 5):
        open_hypothesis(own, version).grammar()
        os.utime(state / f"grammar-{version}", (version, version))
    for version in (1, 5):
        open_hypothesis(own, version).grammar()
    assert files(own) == ["grammar-1", "grammar-3", "grammar-4", "grammar-5"]


@pytest.mark.parametrize("fault", ["flipped", "cut", "release", "history", "version"])
def test_a_file_that_is_not_right_is_made_again(state, tmp_path, monkeypatch, fault):
    learned(state, STREAM[:2])
    shutil.copytree(state, tmp_path / "copy")
    own, path = learned(state, STREAM[2:3]), state / "grammar-3"
    right = open_hypothesis(own).grammar()
    data = path.read_bytes()
    if fault == "history":
        open_hypothesis(learned(tmp_path / "copy", STREAM[3:4])).grammar()
        shutil.copy(tmp_path / "copy" / path.name, path)
    elif fault == "version":
        open_hypothesis(own, 2).grammar()
        shutil.copy(state / "grammar-2", path)
    elif fault == "release":
        monkeypatch.setattr(checkpoint, "__version__", "99")
    else:
        path.write_bytes(data.replace(b"dog", b"hog") if fault == "flipped" else data[:-9])
    assert not is_read_back(own)
    assert is_read_back(own)
    assert open_hypothesis(own).grammar() == right


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EROFS])
def test_a_disk_that_takes_nothing_is_no_error(state, monkeypatch, code):
    def refuse(*_):
        raise OSError(code, os.strerror(code))

    own = learned(state, STREAM)
    monkeypatch.setattr(os, "replace", refuse)
    assert open_hypothesis(own).grammar().rule_count
    assert not files(own)


def test_nothing_is_written_into_anothers_state_or_one_of_format_1(state, tmp_path, monkeypatch):
    old = State(shutil.copytree(Path(__file__).parent / "fixtures/kl-1", tmp_path / "old"))
    assert open_hypothesis(old).grammar().rule_count
    own = learned(state, STREAM)
    monkeypatch.setattr(os, "geteuid", lambda: state.stat().st_uid + 1)
    assert open_hypothesis(own).grammar().rule_count
    assert files(old) == files(own) == []


@pytest.mark.parametrize("when", ["after", "while it is reduced", "while it is written"])
def test_no_grammar_holds_what_is_erased(state, monkeypatch, when):
    def erase():
        run("forget", "--state", state, "--erase", "hunter2 sat")

    def erasing_first(function):
        return lambda *arguments: erase() or function(*arguments)

    hypothesis = open_hypothesis(learned(state, STREAM))
    assert hypothesis.learner.seen(STREAM[4])
    if when == "while it is reduced":
        monkeypatch.setattr(checkpoint, "write", erasing_first(checkpoint.write))
    elif when == "while it is written":
        monkeypatch.setattr(checkpoint, "replacing", erasing_first(checkpoint.replacing))
    assert "hunter2" in hypothesis.grammar().terminals()
    if when == "after":
        assert files_with(state, "hunter2")
        erase()
    assert not files_with(state, "hunter2")
