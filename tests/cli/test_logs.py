"""The logs preset, through the real command."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from streamlearn.store import snapshots
from tests.harness import run, until

ROOT = Path(__file__).parents[2]
PRESET = ("--preset", "logs")
MAIL = [f"10:00:0{n} mail for {name} came late" for n, name in enumerate(["ann", "bob", "cyd"])]


def script(name, *arguments):
    command = [sys.executable, ROOT / "scripts" / name, *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("samples")
    script("sample-logs", folder, "--lines", 600, "--seed", 3)
    for name in ("rfc5424", "python", "postgres", "klog", "logfmt"):  # the other four are enough
        (folder / f"{name}.templates.txt").unlink()
    return folder


def verdicts(state, lines, *flags):
    result = run("check", "--state", state, "--json", *flags, input=lines, code=None)
    return [line["accepted"] for line in result.json]


def totals(folder):
    rows = [line for line in script("score-alerts", folder).splitlines() if "**all" in line]
    return [[float(cell) for cell in row.split("|")[2:6]] for row in rows]


def stored(state):
    return b"".join(path.read_bytes() for path in state.rglob("*") if path.is_file())


def test_an_alert_has_the_line_and_its_place_and_the_state_has_neither(state, tmp_path):
    (tmp_path / "app.log").write_text(
        "Jan 31 23:59:58 web app[41]: read 12 KB from /srv/a in 3ms\n"
        "Feb  1 00:00:02 web app[977]: read 1.5 MB from /tmp/b.txt in 11s\n"
        "Feb  1 00:00:03 web app[977]: can't read /tmp/c (errno=2)\n\tat a.B.c(B.java:1)\n"
    )
    printed = [
        "v1  app.log:1  Jan 31 23:59:58 web app[41]: read 12 KB from /srv/a in 3ms  [template 1]",
        "v2  app.log:3  Feb  1 00:00:03 web app[977]: can't read /tmp/c (errno=2)  [template 2]",
        "        at a.B.c(B.java:1)",
    ]
    for flags in (), ("--state", state):
        assert run("learn", *PRESET, *flags, "app.log", cwd=tmp_path).out.splitlines() == printed
    assert run("log", "--state", state).out.splitlines()[0] == (
        "v1  #1  <*> <*> app[<*>]: read <*> from <*> in <*>  [template 1]"
    )
    assert b"/srv/a" not in stored(state) and b"app.log" not in stored(state)
    run("learn", "--state", state, "--keep-lines", input=["kept 77 of them"])
    kept = run("log", "--state", state, "--json").json[-1]
    assert (kept["logged"], kept["source"], kept["line"]) == ("kept 77 of them", "<stdin>", 1)


def test_alerts_in_common_formats(samples):
    [(templates, missed, false, grouping)] = totals(samples)
    assert templates > 140 and missed <= 1 and false < templates and grouping > 0.85


def test_alerts_on_loghub(data):
    found = totals(data / "corpora" / "logs")
    assert len(found) == 2
    for templates, missed, false, grouping in found:
        assert templates == 645 and missed <= 8 and false <= 25 and grouping >= 0.93


def test_no_secret_and_nothing_masked_is_stored_or_printed(state, serve):
    def line(text):
        return json.dumps({"msg": f"{text} password=hushhush for mrsmith", "who": "mrsmith"})

    flags = (*PRESET, "--field", "msg", "--mask", "smith", "--keep-lines")
    said = [run("learn", "--state", state, *flags, input=[line("open"), "token: hushhush"])]
    daemon = serve()
    said.append(run("adjust", "--state", state, "--mask", "j[o]nes"))
    later = [line("shut for jones")]
    for command in "send", "check", "parse", "why", "forget":
        said.append(run(command, "--state", state, "--json", input=later))
    said.append(run("check", "--state", state, "--rejected", input=later, code=1))
    daemon.stop()
    assert b"shut for <*> password=<*> for <*>" in stored(state)
    everything = str([[one.out, one.err] for one in said] + [daemon.said, daemon.printed])
    for secret in ("hushhush", "mrsmith", "jones"):
        assert secret.encode() not in stored(state) and secret not in everything


@pytest.mark.parametrize("flags", [("--mask", "(a"), ("--matters", "a b")])
def test_a_bad_setting_makes_no_state(state, flags):
    assert flags[1] in run("learn", "--state", state, *PRESET, *flags, code=2).err
    assert not state.exists()


def test_a_runaway_pattern_is_named_with_its_line(state):
    lines = ["fine", *["a" * 90 + "b"] * 5, "also fine"]
    flags = (*PRESET, "--json", "--mask", "(a|aa)+$")
    result = run("learn", "--state", state, *flags, input=lines, code=2)
    assert ":2: --mask '(a|aa)+$' takes too long" in result.err
    assert [change["logged"] for change in result.changes] == ["fine", "also fine"]


def test_restarts_and_old_versions_agree_with_one_run(samples, state):
    def alerts(*flags, input):
        changes = run("learn", *PRESET, "--json", *flags, input=input).changes
        return [{**one, "line": 0} for one in changes]

    lines = (samples / "syslog.txt").read_text().splitlines()
    first = alerts("--state", state, input=lines[:60])
    then = verdicts(state, lines)
    assert first + alerts("--state", state, input=lines[60:]) == alerts(input=lines)
    assert verdicts(state, lines, "--version", first[-1]["version"]) == then
    assert not all(then) and all(verdicts(state, lines))
    listed = run("templates", "--state", state, "--json").json
    parsed = run("parse", "--state", state, "--json", input=lines).json
    assert sum(one["count"] for one in listed) == len(lines)
    assert {one["template_id"] for one in parsed} <= {one["template_id"] for one in listed}
    page = run("report", "--state", state).out
    assert (
        json.loads(page.split('type="application/json"')[1].split(">", 1)[1].split("</")[0])[
            "templates"
        ]
        == listed
    )


def test_a_merge_is_logged_and_forgetting_keeps_ids(state):
    learned = run("learn", *PRESET, "--state", state, input=[*MAIL, "disk 1 full"])
    assert learned.out.splitlines()[2].endswith("[template 1, merged with 2]")
    run("forget", "--state", state, "11:00:00 mail for zed came late")
    assert [one["template_id"] for one in run("templates", "--state", state, "--json").json] == [3]
    assert verdicts(state, MAIL, "--version", 4) == [True] * 3
    assert run("learn", "--state", state, "--json", input=MAIL[:1]).changes


def test_a_running_daemon_is_adjusted_and_remembers_it(state, serve):
    daemon = serve(*PRESET)
    run("send", "--state", state, input=["GET /a 200 5", "GET /a 304 0"])
    run("adjust", "--state", state, "--matters", "1:2")
    run("send", "--state", state, input=["GET /b 304 7", "GET /b 500 7"])
    [alert] = until(lambda: daemon.printed[2:])
    assert (alert["reason"], alert["slot"], alert["text"]) == ("new value", 2, "GET <*> 500 <*>")
    daemon.stop()
    assert verdicts(state, ["GET /c 500 1", "GET /c 502 1"]) == [True, False]


def test_the_rejected_lines_with_their_context(state):
    good = [f"step {n} ok" for n in range(9)]
    run("learn", *PRESET, "--state", state, "--batch", input=good)
    bad = [*good[:2], "link failed", *good[:5], "gave up"]
    only = run("check", "--state", state, "--rejected", "--json", input=bad, code=1).json
    assert [(one["line"], one["sentence"]) for one in only] == [(3, "link failed"), (9, "gave up")]
    assert run("check", "--state", state, "-C", 1, input=bad, code=1).out.splitlines() == [
        "<stdin>-2- step 1 ok",
        "<stdin>:3: link failed  [new kind]",
        "<stdin>-4- step 0 ok",
        "--",
        "<stdin>-8- step 4 ok",
        "<stdin>:9: gave up  [new kind]",
    ]


def test_with_no_room_a_new_kind_still_alerts(state):
    letters = str.maketrans("0123456789", "ghijklmnop")
    lines = [f"w{n} v{n} u{n}".translate(letters) for n in range(4000)]
    events = run("learn", *PRESET, "--json", "--max-memory", "20M", input=[*lines, "FATAL x"]).json
    assert (events[-1]["logged"], events[-1]["template_id"]) == ("FATAL x", None)
    assert [one["event"] for one in events].count("notice") == 1


def test_a_state_of_the_first_release_upgrades(state):
    shutil.copytree(ROOT / "tests/store/fixtures/logs-1", state)
    head = "Mar  9 10:00:00 gate "
    known = ["sshd[7]: session opened for user ann from 192.0.2.9", "kernel: eth0 link is up"]
    known += ["app[9]: GET /items/7 status=200", "cron[7]: job backup finished in v2.Timer ms"]
    hidden = ["app[9]: GET /items/7 status=FAILED", "app[9]: ERROR cache café is slow"]
    changes = run(
        "learn", *PRESET, "--state", state, "--json", input=[head + one for one in known + hidden]
    ).changes
    assert [one["logged"] for one in changes] == [head + one for one in hidden]
    assert run("log", "--state", state, "--json").changes[-3]["reason"] == "upgrade"
    record = json.loads((ROOT / "tests/store/fixtures/logs-1.json").read_text())
    for version, verdicts in record["accepted"].items():
        flags = "--state", state, "--json", "--version", version
        for command in "check", "parse":
            said = run(command, *flags, input=record["probes"], code=1).json
            assert "".join("ny"[one["accepted"]] for one in said) == verdicts


def test_a_snapshot_has_the_templates(state):
    run("learn", *PRESET, "--state", state, input=["took 5 seconds"])
    (path,) = (state / "snapshots").iterdir()
    assert snapshots.loads(path.read_bytes())["templates"] == [["took", None, "seconds"]]
