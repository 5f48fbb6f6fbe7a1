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


def test_log_by_a_daemon_ends_with_a_notice_that_came_after_the_last_version(state, serve):
    stream = lines(orders(900))
    [notice] = [e for e in run("learn", "--json", input=stream).json if e["event"] == "notice"]
    with serve().client() as client:
        client.learn(stream[: notice["n"] - 1])
        client.learn(stream[notice["n"] - 1 : notice["n"]])
    for since in (0, notice["version"] - 1):
        asked = run("log", "--connect", f"unix:{state}/socket", "--since", since, "--json")
        assert asked.json[-1] == notice
    assert not run("log", "--connect", f"unix:{state}/socket", "--since", notice["version"]).out


def test_a_named_place_repeats_nothing_and_misses_nothing(state, serve):
    at, file = ("--state", state, "--json", "--place"), state.parent / "followed"

    def printed(*more):
        return [event["sentence"] for event in run("log", *at, *more).json]

    with serve().client() as client:
        client.learn(["a", "b"])
        with file.open("wb") as out, start("log", *at, "pager", "-f", stdout=out) as follower:
            try:
                client.learn(["c"])
                until(lambda: len(objects(file.read_text())) == 3)
                assert "is using the place" in run("log", *at, "pager", code=2).err
            finally:
                follower.terminate()
        client.learn(["d"])
    assert [printed("pager"), printed("pager")] == [["d"], []]
    assert [printed("mail", "--since", 2), printed("mail", "--since", 2)] == [["c", "d"], []]
    assert "a name has" in run("log", *at, "../pager", code=2).err
