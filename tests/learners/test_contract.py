"""What every registered learner does, tried through the real command."""

import json
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from functools import cache

import lark
import msgpack
import pytest

from streamlearn.learners.registry import LEARNERS
from streamlearn.store import snapshots
from streamlearn.store.state import State
from tests.daemon.rotating import Log
from tests.harness import files_with, run, until
from tests.learners.contract import CASES, HERE


class Kept:
    """A state of one case."""

    def __init__(self, case, path):
        self.case, self.path = case, path
        self.texts = [*case.first, *case.second, case.stray, *case.probes]

    def __call__(self, *arguments, **more):
        command = [sys.executable, "-m", self.case.module]
        return run(*arguments, "--state", self.path, command=command, cwd=HERE.parents[1], **more)

    def learn(self, lines):
        return self("learn", "--json", *self.case.flags, input=lines).changes

    def verdicts(self, *flags, texts=None):
        checked = self("check", "--json", *flags, input=texts or self.texts, code=None).json
        return [one["accepted"] for one in checked]

    def copy(self, path):
        return Kept(self.case, shutil.copytree(self.path, path))


class Run:
    """The input in two runs, between which all but the journal is lost."""

    def __init__(self, case, path):
        self.state = state = Kept(case, path)
        self.log = state.learn(case.first)
        self.midway, self.verdicts_midway = self.log[-1]["version"], state.verdicts()
        self.shown_midway = state("show").out
        (path / "checkpoint").unlink(missing_ok=True)
        shutil.rmtree(path / "snapshots")
        self.log += state.learn(case.second)
        self.version, self.verdicts = self.log[-1]["version"], state.verdicts()


@pytest.fixture(scope="session")
def runs(tmp_path_factory):
    return cache(lambda name: Run(CASES[name], tmp_path_factory.mktemp("contract") / "state"))


@pytest.fixture(params=CASES)
def learned(request, runs):
    return runs(request.param)


def test_every_learner_has_a_case():
    assert {case.learner for case in CASES.values()} == {*LEARNERS, "toy"}


def test_it_accepts_what_it_was_fed_and_not_everything(learned):
    case = learned.state.case
    fed = len(case.first) + len(case.second)
    assert all(learned.verdicts[:fed]) and not learned.verdicts[fed]
    assert not all(learned.verdicts[fed + 1 :])
    assert [event["version"] for event in learned.log] == list(range(1, learned.version + 1))
    [status] = learned.state("status", "--json").json
    assert (status["version"], status["sentences"]) == (learned.version, fed)
    assert status["settings"]["learner"] == case.learner
    snapshot = snapshots.snapshot_path(learned.state.path / "snapshots", learned.version)
    assert snapshots.loads(snapshot.read_bytes())["kind"] == status["kind"]


def test_a_restart_equals_an_unbroken_run(learned, state):
    case = learned.state.case
    unbroken = Kept(case, state)
    unbroken.learn(case.first + case.second)
    assert unbroken.verdicts() == learned.verdicts
    if not case.asks:
        assert unbroken("log", "--json").changes == learned.state("log", "--json").changes
        assert unbroken("show").out == learned.state("show").out
    assert unbroken.learn(case.first) == []


def test_an_old_version_stays_as_it_was(learned):
    assert learned.verdicts_midway != learned.verdicts
    assert learned.state.verdicts("--version", learned.midway) == learned.verdicts_midway
    assert learned.state("show", "--version", learned.midway).out == learned.shown_midway
    assert not any(learned.state.verdicts("--version", 0))
    [diff] = learned.state("diff", "--json", learned.midway).json
    gained = [one[learned.state.case.spelled] for one in diff["now_accepted"]]
    assert gained and all(learned.state.verdicts(texts=gained))
    assert not any(learned.state.verdicts("--version", learned.midway, texts=gained))


def test_forgetting_gives_the_language_of_a_run_without_it(learned, state):
    kept, stray = learned.state.copy(state), learned.state.case.stray
    version = kept.learn([stray])[-1]["version"]
    [event] = kept("forget", "--json", stray).json
    assert (event["version"], event["reason"]) == (version + 1, "withdrawn")
    assert kept.verdicts() == learned.verdicts
    assert kept.verdicts("--version", version, texts=[stray]) == [True]
    assert kept.learn([stray]) and kept.verdicts(texts=[stray]) == [True]


def test_a_followed_file_is_taken_once_across_a_crash_and_a_rotation(learned, state, tmp_path):
    def stored():
        with State(state).journal() as journal:
            return journal.head().sentences

    kept, log = learned.state.copy(state), Log(tmp_path / "input")
    command = [sys.executable, "-m", kept.case.module, "serve", "--state", state, "--follow"]
    total, quiet = stored(), {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    for part in (kept.case.first, kept.case.second):
        log.write(f"{part[0]}\n")
        if part is kept.case.second:
            log.rotate(copy=True)
        log.write("".join(f"{line}\n" for line in part[1:]))
        total += len(part)
        with subprocess.Popen([*command, log.path], cwd=HERE.parents[1], **quiet) as daemon:
            try:
                until(lambda total=total: stored() >= total)
            finally:
                daemon.kill()
        assert stored() == total


def test_erasing_leaves_no_trace_and_the_language_of_a_run_without_it(learned, state):
    kept, stray = learned.state.copy(state), learned.state.case.stray
    word = max(set(re.findall(r"\w+", stray)) - set(re.findall(r"\w+", str(kept.case[2:4]))))
    kept.learn([stray])
    kept("show")
    assert files_with(state, word)
    [said] = kept("forget", "--erase", "--json", stray).json
    assert said["sentences"] == len(kept.case.first + kept.case.second)
    assert not files_with(state, word)
    assert kept.verdicts() == learned.verdicts


def test_check_agrees_with_generate_and_the_exports(learned):
    state = learned.state
    made = state("generate", "--json", "-n", 20).json
    assert len(made) > 1 and all(state.verdicts(texts=[one[state.case.spelled] for one in made]))
    parser = lark.Lark(state("export", "--format", "lark").out)

    def parses(text):
        try:
            return bool(parser.parse(text))
        except lark.UnexpectedInput:
            return False

    assert all(parses(one["sentence"]) for one in made)
    if state.case.spelled == "sentence":  # of a tree, an export has only the words
        assert list(map(parses, state.texts)) == learned.verdicts


def test_why_and_the_report_agree_with_check(learned):
    state = learned.state
    reasons = state("why", "--json", input=state.texts).json
    assert [one["accepted"] for one in reasons] == learned.verdicts
    headings = re.findall("^(accepted|rejected)  ", state("why", input=state.texts).out, re.M)
    assert [word == "accepted" for word in headings] == learned.verdicts
    facts = json.loads(re.search(r'type="application/json"[^>]*>(.*?)</', state("report").out)[1])
    assert facts["version"] == len(facts["timeline"]["rows"]) == learned.version
    [status], tiles = state("status", "--json").json, dict(facts["tiles"])
    assert facts["tiles"][0][1] == status["sentences"] and tiles["versions"] == status["version"]
    assert all(tiles[name] == status[name] for name in tiles.keys() & status.keys() - {"queries"})
    assert tiles.get("queries answered") == status.get("queries", {}).get("answered")


def test_the_manual_names_all_that_it_stores(learned):
    if learned.state.case.learner == "toy":
        return
    path = learned.state.path
    with closing(sqlite3.connect(path / "journal.sqlite")) as db:
        tables = "SELECT name FROM sqlite_master WHERE type = 'table'"
        rows = db.execute(f"{tables} UNION SELECT topic FROM notes UNION SELECT topic FROM entries")
        names = {name for (name,) in rows}
    names |= msgpack.unpackb(max(path.glob("snapshots/*")).read_bytes()).keys()
    assert names <= set(re.findall("`([^`\n]+)`", (HERE.parents[1] / "docs/state.md").read_text()))
