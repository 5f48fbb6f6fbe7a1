"""The logs preset, through the real command."""

import hashlib
import json
import subprocess
import sys
from pathlib import Path

import pytest

from streamlearn.store import snapshots
from tests.harness import run

SCRIPTS = Path(__file__).parents[2] / "scripts"
PRESET = ("--preset", "logs")


def script(name, *arguments):
    command = [sys.executable, SCRIPTS / name, *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("samples")
    script("sample-logs", folder, "--lines", 600, "--seed", 3)
    return folder


def verdicts(state, lines, *flags):
    result = run("check", "--state", state, "--json", *flags, input=lines, code=None)
    return [line["accepted"] for line in result.json]


def total(folder):
    (row,) = [line for line in script("score-alerts", folder).splitlines() if "**all**" in line]
    return [int(cell) for cell in row.split("|")[2:5]]


def test_only_lines_of_a_new_kind_are_printed(state):
    lines = [
        "Jan 31 23:59:58 web app[41]: read 12 KB from /srv/a in 3ms",
        "Feb  1 00:00:02 web app[977]: read 1.5 MB from /tmp/b.txt in 11s",
        "Feb  1 00:00:03 web app[977]: can't read /tmp/c (errno=2)",
    ]
    assert run("learn", *PRESET, "--state", state, input=lines).out.splitlines() == [
        "v1  #1  <*> <*> <*>:<*>:<*> web app[<*>]: read <*> <*> from <*> in <*>",
        "v2  #3  <*> <*> <*>:<*>:<*> web app[<*>]: can't read <*> (errno=<*>)",
    ]


def test_alerts_in_common_formats(samples):
    templates, missed, false = total(samples)
    assert templates > 320 and missed <= 3 and false <= 125


def test_alerts_beat_drain3_on_loghub(data):
    templates, missed, false = total(data / "corpora" / "logs")
    assert templates == 645 and missed < 31 and false < 43 and missed + false <= 37


def test_the_rules_that_stored_versions_depend_on_are_unchanged(samples):
    """A state keeps sentences, not templates. New rules need a new setting, not a new digest."""
    files = [samples / f"{name}.txt" for name in ("syslog", "logfmt", "json", "logback")]
    alerts = [change["n"] for change in run("learn", *PRESET, "--json", *files).changes]
    assert hashlib.sha256(str(alerts).encode()).hexdigest()[:12] == "0d9813b36ea6"


def test_only_masked_text_is_stored_or_printed(state, serve):
    def line(text):
        return json.dumps({"msg": f"{text} pw=hushhush for 4111-1111", "user": "hushhush"})

    flags = (*PRESET, "--field", "msg", "--mask", r"(?<=pw=)\S+")
    learned = run("learn", "--state", state, *flags, input=[line("open"), "hushhush"], code=2)
    daemon = serve()
    sent = run("send", "--state", state, input=[line("shut the door"), "hushhush"], code=2)
    forgot = run("forget", "--state", state, input=[line("open")])
    daemon.stop()
    stored = b"".join(path.read_bytes() for path in state.rglob("*") if path.is_file())
    assert b"shut the door pw=<*> for <*>" in stored
    said = [learned.out, learned.err, sent.out, sent.err, forgot.out, daemon.said, daemon.printed]
    for secret in ("hushhush", "4111-"):
        assert secret.encode() not in stored and secret not in str(said)


def test_a_bad_pattern_makes_no_state(state):
    assert "--mask '(a'" in run("learn", "--state", state, "--mask", "(a", code=2).err
    assert not state.exists()


def test_a_runaway_pattern_is_named_with_its_line(state):
    lines = ["fine", *["a" * 90 + "b"] * 50, "also fine"]
    result = run("learn", "--state", state, "--json", "--mask", "(a|aa)+$", input=lines, code=2)
    assert ":2: --mask '(a|aa)+$' takes too long" in result.err
    assert [change["sentence"] for change in result.changes] == ["fine", "also fine"]


@pytest.mark.parametrize("checkpoint", [True, False])
def test_restarts_and_old_versions_agree_with_one_run(samples, state, checkpoint):
    lines = (samples / "syslog.txt").read_text().splitlines()
    whole = run("learn", *PRESET, "--json", input=lines).changes
    first = run("learn", *PRESET, "--state", state, "--json", input=lines[:60]).changes
    then = verdicts(state, lines)
    if not checkpoint:
        (saved,) = state.glob("checkpoint*")
        saved.unlink()
    assert first + run("learn", "--state", state, "--json", input=lines[60:]).changes == whole
    assert verdicts(state, lines, "--version", first[-1]["version"]) == then
    assert not all(then) and all(verdicts(state, lines))


def test_forget_closes_the_slot_that_the_line_opened(state):
    lines = [f"10:0{n} mail for {name} is here" for n, name in enumerate(["ann", "bob", "cyd"])]
    probes = [*lines, "11:00 mail for zed is here"]
    run("learn", *PRESET, "--state", state, input=lines)
    run("forget", "--state", state, input=["23:59 mail for bob is here"])
    assert verdicts(state, probes) == [True, False, True, False]
    assert verdicts(state, probes, "--version", 3) == [True] * 4
    run("learn", "--state", state, input=["12:00 mail for dan is here"])
    assert verdicts(state, probes) == [True] * 4


def test_a_snapshot_has_the_templates(state):
    run("learn", *PRESET, "--state", state, input=["took 5 seconds"])
    (path,) = (state / "snapshots").iterdir()
    templates = snapshots.loads(path.read_bytes())["templates"]
    assert list(map(list, templates)) == [["took", None, "seconds"]]
