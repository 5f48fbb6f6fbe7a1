import tracemalloc
from contextlib import suppress
from itertools import pairwise

import msgpack
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from streamlearn import protocol
from streamlearn.address import Address
from streamlearn.client.common import Parcels, reply_decoder
from streamlearn.errors import StreamlearnError
from streamlearn.protocol import Code, Decoder, ProtocolError, Request

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=200)
values = st.recursive(
    st.none() | st.booleans() | st.integers(-(2**63), 2**63) | st.text() | st.binary(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=2),
    max_leaves=5,
)
requests = st.builds(Request, st.integers(0, 2**32 - 1), st.text(), st.lists(values, max_size=2))
KEYS = list(map(str, range(100_001)))
cuts = st.lists(st.integers(0, 200), max_size=10)


def decode(data, cuts=(), limit=1 << 22):
    decoder, edges = Decoder(limit), [0, *sorted(cuts), len(data)]
    return [message for i, j in pairwise(edges) for message in decoder.feed(data[i:j])]


@settings(seeded, max_examples=50)
@given(st.lists(requests, max_size=3), cuts)
def test_messages_survive_any_chunking(messages, cuts):
    assert decode(b"".join(protocol.request(*one) for one in messages), cuts) == messages


@seeded
@given(st.lists(st.tuples(st.integers(0, 40), st.binary(max_size=4)), max_size=4), cuts)
def test_damage_gives_messages_or_a_refusal(edits, cuts):
    data = bytearray(protocol.request(1, "learn", [["a b", "é"], {"k": 1.5}, None]) * 2)
    for at, new in edits:
        data[at : at + 1] = new
    with suppress(ProtocolError):
        for message in decode(bytes(data), cuts):
            assert isinstance(message, protocol.Message)


def test_the_limit_holds_for_a_message_in_small_pieces_and_not_for_many_messages():
    large = protocol.request(1, "learn", [["x" * 100] * 100])
    with pytest.raises(ProtocolError, match="longer than 1024"):
        decode(large[:2000], range(0, 2000, 50), limit=1024)
    assert len(decode(protocol.request(1, "status", []) * 1000, limit=1024)) == 1000


@pytest.mark.parametrize(
    ("data", "code", "words"),
    [
        (b"the man died\n", Code.MALFORMED, "--listen-text"),
        (b"\x94\x00\x01\xa1x" + b"\x91" * 2000, Code.TOO_LARGE, "nested"),
        (protocol.request(1, "x", [[[[]] * 60_000] * 2]), Code.TOO_LARGE, "arrays and maps"),
        (protocol.request(1, "x", [[0] * 100_001]), Code.TOO_LARGE, "100000"),
        (msgpack.packb([0, 1, "x", [dict.fromkeys(KEYS)]]), Code.TOO_LARGE, "100000"),
        (b"\x94\x00\x01\xa1\xff\x90", Code.MALFORMED, "UTF-8"),
        (msgpack.packb([0, 1, "x", {"a": 1}]), Code.MALFORMED, "params is an array"),
        (msgpack.packb([0, 1, "x", [{1: 1}]]), Code.MALFORMED, "map key"),
        (msgpack.packb([0, 1, "x", [msgpack.ExtType(1, b"a")]]), Code.MALFORMED, "cannot be read"),
    ],
    ids=range(9),
)
def test_refusals(data, code, words):
    with pytest.raises(ProtocolError, match=words) as refusal:
        decode(data)
    assert refusal.value.code == code


def test_the_limits_on_requests_do_not_hold_for_what_the_daemon_sends():
    events = [{"withdrawn": KEYS, "counts": dict.fromkeys(KEYS, 1)}]
    assert list(reply_decoder().feed(protocol.notification("events", [events]))) == [
        ("events", [events])
    ]


def test_announcing_long_arrays_claims_no_memory():
    tracemalloc.start()
    assert decode(b"\x94\x00\x01\xa1x" + b"\xdd\x00\x01\x00\x00" * 500) == []
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1 << 20


@settings(seeded, max_examples=50)
@given(st.lists(st.tuples(st.sampled_from("aé😀"), st.integers(0, 300)), max_size=12))
def test_parcels_fit_and_keep_each_place(shapes):
    texts = [letter * length for letter, length in shapes]
    parcels, replies = Parcels(texts, 1024), []
    for start, part in parcels.parts:
        assert len(protocol.request(2**32 - 1, "learn", [part, "😀" * 100, 2**62])) <= 1024
        assert start == sum(len(reply["reasons"]) for reply in replies)
        replies.append({"verdicts": list(part), "reasons": [None] * len(part)})
    fitting = [text if len(text.encode()) <= 507 else "refused" for text in texts]
    assert parcels.join(replies)["verdicts"] == fitting


@pytest.mark.parametrize("text", ["unix:/a/b:1", "127.0.0.1:80", "[::1]:0"])
def test_addresses(text):
    assert str(Address.parse(text)) == text


@pytest.mark.parametrize("text", ["0.0.0.0:80", "[::]:80", "192.0.2.1:80", "host.invalid:80"])
def test_an_address_has_to_be_on_loopback(text):
    with pytest.raises(StreamlearnError, match="SSH tunnel"):
        Address.parse(text)


@pytest.mark.parametrize("text", ["", "unix:", "80", ":80", "/a/b", "localhost:99999", "a:²"])
def test_what_is_no_address(text):
    with pytest.raises(StreamlearnError, match="unix:PATH or HOST:PORT"):
        Address.parse(text)
