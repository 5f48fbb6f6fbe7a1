"""States as release 0.1.0 wrote them, one for each of its learners. Never write them again.

Beside each is a record of how it was made (`learn` with the flags, `forget`, `learn` again), and of
what that release's `check` said of some probes, at the last version and at an old one.
"""

import json
import shutil
from pathlib import Path

import pytest

from tests.harness import objects, run

FIXTURES = Path(__file__).parent / "fixtures"
NEWS = "zebras never queue quietly"


@pytest.mark.parametrize("name", ["kl-1", "caution-1", "open-classes-1", "logs-1"])
def test_it_opens_whole_and_goes_on_learning(name, state):
    def command(*arguments, **more):
        return run(*arguments, "--state", state, "--json", **more).json

    def verdicts(texts, *flags):
        checked = command("check", *flags, input=texts, code=None)
        return "".join("y" if one["accepted"] else "n" for one in checked)

    record = json.loads((FIXTURES / f"{name}.json").read_text())
    shutil.copytree(FIXTURES / name, state)
    events = objects((state / "changes.jsonl").read_text())

    for version, expected in record["accepted"].items():
        assert verdicts(record["probes"], "--version", version) == expected
    assert command("log") == events
    [status] = command("status")
    assert (status["version"], status["sentences"]) == (record["version"], record["sentences"])
    journal = "journal.sqlite"
    assert (state / journal).read_bytes() == (FIXTURES / name / journal).read_bytes()

    later = command("learn", *record["flags"], input=[NEWS])
    assert later[-1]["version"] > record["version"]
    log = command("log")
    assert log[: len(events)] == events and log[-1]["version"] == later[-1]["version"]
    assert command("status")[0]["sentences"] == record["sentences"] + 1
    kept = [text for text in record["learned"] if text not in record["forgotten"]]
    assert set(verdicts([*kept, *record["learned_then"], NEWS])) == {"y"}
    old = min(record["accepted"], key=int)
    assert verdicts(record["probes"], "--version", old) == record["accepted"][old]
