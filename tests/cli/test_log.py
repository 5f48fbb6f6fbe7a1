from contextlib import nullcontext

import pytest

from tests.harness import objects, run, start, until
from tests.languages import lines, orders


@pytest.mark.parametrize("by_daemon", [False, True])
def test_a_follower_gets_a_notice_that_comes_after_its_version(state, serve, by_daemon):
    stream, at, file = lines(orders(900)), ("--state", state), state.parent / "followed"
    [notice] = [e for e in run("learn", "--json", input=stream).json if e["event"] == "notice"]
    before, rest = stream[: notice["n"] - 1], stream[notice["n"] - 1 :]
    early = run("learn", *at, "--json", input=before).json
    assert early[-1]["version"] == notice["version"]
    with file.open("wb") as out, start("log", *at, "-f", "--json", stdout=out) as follower:
        try:
            until(lambda: objects(file.read_text()) == early)
            with serve() if by_daemon else nullcontext():
                run("send" if by_daemon else "learn", *at, input=[*rest, "the end"])
                until(lambda: "the end" in file.read_text())
        finally:
            follower.kill()
    assert objects(file.read_text()) == run("log", *at, "--json").json
