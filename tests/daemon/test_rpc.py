import asyncio
import json
import socket
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import islice
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from streamlearn import protocol
from streamlearn.client.aio import AsyncClient
from streamlearn.client.blocking import Client
from streamlearn.client.common import Disconnected
from streamlearn.protocol import Code, Decoder, ProtocolError
from streamlearn.store import snapshots
from tests.faults.trial import failures, logged, restless
from tests.harness import Served, read_to_end


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    """A daemon with tight limits, for tests that do not mind what it has learned."""
    flags = ["--listen", "127.0.0.1:0", "--listen-text", "127.0.0.1:0", "--max-message", "64K"]
    flags += ["--handshake-timeout", 1, "--max-connections", 4]
    with Served(tmp_path_factory.mktemp("rpc") / "state", *flags) as daemon:
        yield daemon
        daemon.stop()


def refusal(call, *arguments, **more):
    with pytest.raises(ProtocolError) as caught:
        call(*arguments, **more)
    return caught.value


def last_words(raw):
    with raw:
        return list(Decoder(1 << 20).feed(read_to_end(raw)))[-1].params[0]


def test_each_method(serve):
    with serve().client() as client:
        assert snapshots.loads(client.snapshot())["start"] is None
        texts = ["c", "a c b\n", " ", "a a c b b", "a\nb", "\0", "e\u0301"]
        learned = client.learn(texts, "s")
        assert learned[:2] == (3, 4)
        assert learned.verdicts == "failed failed blank accepted refused refused failed".split()
        assert learned.reasons[0] == "unknown token" and "line break" in learned.reasons[4]
        again = client.learn(texts, "s")
        assert again[:2] == (3, 4)
        assert again.verdicts == "resent resent blank resent refused refused resent".split()
        assert client.check(["a é b", "a c", ""]) == (
            3,
            ["accepted", "rejected", "blank"],
            [None, "no derivation", None],
        )
        assert client.forget(["é"])["version"] == 4
        assert client.check(["a é b"]).verdicts == ["rejected"]
        assert snapshots.loads(client.snapshot())["version"] == 4
        assert "those kept are" in str(refusal(client.snapshot, 99))
        assert [event["version"] for event in islice(client.subscribe(2), 2)] == [3, 4]
        status = client.status()
        assert (status["version"], status["sentences"]) == (4, 4)
        assert status["daemon"]["clients"] == status["daemon"]["subscribers"] == 1


async def test_subscribers_who_join_at_any_time_get_no_gap_or_repeat(serve, state):
    daemon, sentences = serve(), restless(3000)
    last = len(failures(sentences))

    async def follow(since):
        versions = []
        async with await AsyncClient.connect(state) as client:
            async for event in client.subscribe(since):
                versions += [event["version"]] if event["event"] == "hypothesis" else []
                if event["version"] == last:
                    assert versions == list(range(since + 1, last + 1))
                    return

    async with await AsyncClient.connect(state) as client, asyncio.TaskGroup() as followers:
        for at in range(0, len(sentences), 10):  # more commits than the daemon holds in memory
            version = (await client.learn(sentences[at : at + 10])).version
            if at % 490 == 0:
                for since in (0, version // 2, version, version + 3):
                    followers.create_task(follow(since))
        followers.create_task(follow(1))
    daemon.stop()
    assert [event for event in daemon.printed if event["event"] == "hypothesis"] == logged(state)


async def test_overlapping_calls_keep_their_order(serve, state):
    daemon, sentences = serve(), restless(400)
    async with await AsyncClient.connect(state) as client:
        *replies, checked, snapshot = await asyncio.gather(
            *[client.learn([one]) for one in sentences], client.check(sentences), client.snapshot()
        )
        failed = [n for n, reply in enumerate(replies, 1) if reply.verdicts == ["failed"]]
        assert failed == failures(sentences) and set(checked.verdicts) == {"accepted"}
        assert snapshots.loads(snapshot)["version"] == len(failed)
        daemon.kill()
        with pytest.raises(Disconnected):
            await client.status()


def test_threads_that_share_a_client_each_get_their_own_replies(serve):
    def work(thread):
        for size in range(1, 40):
            assert client.check([""] * thread + ["x"] * size).verdicts.count("blank") == thread
        return client.learn([f"thread{thread}"]).verdicts

    with ThreadPoolExecutor(9) as threads, serve().client() as client:
        events = client.subscribe()
        heard = threads.submit(lambda: {event["sentence"] for event in islice(events, 8)})
        assert list(threads.map(work, range(8))) == [["failed"]] * 8
        assert heard.result() == {f"thread{n}" for n in range(8)}
        waiting = threads.submit(next, events)
    assert isinstance(waiting.exception(), Disconnected)


def test_a_large_snapshot_comes_in_pieces(serve, state):
    with serve().client() as client:
        version = client.learn([f"{n:0300}" for n in range(2000)]).version
        data = client.snapshot()
    assert len(data) > 1 << 19
    assert data == snapshots.snapshot_path(state / "snapshots", version).read_bytes()


params = st.recursive(
    st.none() | st.booleans() | st.integers(-1, 2**64 - 1) | st.floats() | st.text("a \0\n"),
    lambda inner: st.lists(inner, max_size=3),
    max_leaves=4,
)
METHODS = ["hello", "learn", "check", "forget", "status", "snapshot", "subscribe", "nothing"]


def test_any_params_get_a_result_or_a_refusal(shared):
    @settings(derandomize=True, database=None, deadline=None, max_examples=400)
    @given(st.sampled_from(METHODS), st.lists(params, max_size=4))
    def call(method, params):
        try:
            assert isinstance(client.call(method, *params), dict)
        except ProtocolError as error:
            assert error.code in (Code.INVALID, Code.UNSUPPORTED), error

    with shared.client() as client:
        call()


def test_tcp_needs_the_token(shared):
    address = shared.info["listen"][1]
    with Client.connect(shared.state, address=address) as client:
        assert client.status()["daemon"]["pid"] == shared.process.pid
    assert "wrong" in str(refusal(Client.connect, address=address, token="x" * 32))
    raw = shared.socket()
    raw.sendall(protocol.request(1, "status", []))
    assert last_words(raw)["code"] == Code.UNAUTHORIZED


def test_an_idle_handshake_is_ended_and_strangers_keep_no_one_out(shared):
    idle = [shared.socket() for _ in range(3)]
    with shared.socket("listen_text") as text, shared.client():
        assert b"no token came" in read_to_end(text)
    assert all("no token came" in last_words(raw)["message"] for raw in idle)


def test_the_limit_on_connections(shared):
    with shared.client(), shared.client(), shared.client(), shared.client() as last:
        assert refusal(shared.client).code == Code.BUSY
        assert last.status()["daemon"]["clients"] == 4


def test_the_limit_on_a_message(shared):
    with shared.client() as client:
        texts = ["a" * 40_000, "b" * 70_000, "a" * 40_000]
        assert client.learn(texts).verdicts == ["failed", "refused", "accepted"]
        assert refusal(client.call, "learn", texts * 10).code == Code.TOO_LARGE


def test_a_bare_client_on_a_unix_socket(shared):
    """No hello, a notification of its own, a method name in bytes, and an early half close."""
    with shared.socket(index=0) as raw:
        raw.sendall(protocol.notification("hi", []) + protocol.request(7, b"learn", [["bare"]]))
        raw.shutdown(socket.SHUT_WR)
        [reply] = Decoder(1 << 20).feed(read_to_end(raw))
    assert reply.id == 7 and reply.result["verdicts"] == ["failed"]


def test_hello_has_no_setting_that_the_first_release_would_refuse(serve):
    journal = Path(__file__).parent.parent / "store/fixtures/kl-1/journal.sqlite"
    with closing(sqlite3.connect(f"{journal.as_uri()}?immutable=1", uri=True)) as db:
        [(known,)] = db.execute("SELECT settings FROM about")
    with serve("--weighted").client() as client:
        assert client.call("hello", 1)["settings"].keys() == json.loads(known).keys()
        assert client.hello.settings["learner"] == "weighted"
