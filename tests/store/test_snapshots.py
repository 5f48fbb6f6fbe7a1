import struct
import zlib
from contextlib import suppress

import msgpack
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from streamlearn.daemon.batches import FIRST_SLICE
from streamlearn.store import snapshots
from streamlearn.store.snapshots import SnapshotError
from tests.harness import until
from tests.learners.substitution.streams import probes, random_stream
from tests.reference import plain_sgl
from tests.store.session import session

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=200)


def accepts(data, tokens):
    """A reader written from docs/state.md, with only msgpack."""
    assert zlib.crc32(data[:-4]).to_bytes(4) == data[-4:]
    fields = msgpack.unpackb(data)
    lexicon, heads, lefts, rights = (
        struct.unpack(f"<{len(fields[name]) // 4}i", fields[name])
        for name in ("lexicon", "heads", "lefts", "rights")
    )
    tokens = ["\0<"] * fields["settings"]["k"] + [*tokens] + ["\0>"] * fields["settings"]["l"]
    words = list(zip(fields["tokens"], lexicon, strict=True))
    chart = {(i, i + 1): {c for t, c in words if t == token} for i, token in enumerate(tokens)}
    for width in range(2, len(tokens) + 1):
        for i in range(len(tokens) - width + 1):
            chart[i, i + width] = {
                head
                for head, left, right in zip(heads, lefts, rights, strict=True)
                for cut in range(i + 1, i + width)
                if left in chart[i, cut] and right in chart[cut, i + width]
            }
    return fields["start"] in chart[0, len(tokens)]


@pytest.mark.parametrize(("seed", "k", "l"), [(1, 0, 0), (2, 0, 0), (3, 1, 1), (4, 0, 1)])
def test_a_snapshot_has_the_language_of_its_version(seed, k, l, state):
    stream = random_stream(seed)
    with session(state, k=k, l=l) as run:
        run.learn(stream)
    failures, grammar = plain_sgl(stream, k, l)
    data = snapshots.snapshot_path(state / "snapshots", sum(failures)).read_bytes()
    for string in probes(stream, seed, 20):
        assert accepts(data, string) == grammar.accepts(string)


def test_each_cheap_version_is_written_and_the_newest_are_kept(state):
    with session(state, keep_snapshots=4) as run:
        run.learn("abcdef")
    assert snapshots.versions(state / "snapshots") == [3, 4, 5, 6]


def test_under_load_versions_are_skipped_and_the_last_comes_after_a_pause(state):
    with session(state, keep_snapshots=10_000) as run:
        run.learn([(f"w{n}",) for n in range(3000)])
        until(snapshots.snapshot_path(state / "snapshots", 3000).exists)
        assert len(snapshots.versions(state / "snapshots")) < 1000


def test_a_long_batch_is_not_cut_up_for_snapshots(state):
    with session(state, keep_snapshots=10_000) as run:
        run.learn([(f"w{n}",) for n in range(300)])
    assert snapshots.versions(state / "snapshots")[0] >= FIRST_SLICE


def sealed(body):
    return body + zlib.crc32(body).to_bytes(4)


@pytest.fixture(scope="module")
def snapshot(tmp_path_factory):
    with session(tmp_path_factory.mktemp("state")) as run:
        run.learn(["c", "acb"])
    return snapshots.snapshot_path(run.state.snapshots, 2).read_bytes()


def test_every_tear_and_flipped_byte_is_noticed(snapshot):
    assert snapshots.loads(snapshot)["version"] == 2
    for at in range(len(snapshot)):
        flipped = snapshot[:at] + bytes([snapshot[at] ^ 1]) + snapshot[at + 1 :]
        for damaged in (snapshot[:at], flipped):
            with pytest.raises(SnapshotError, match="torn or corrupt"):
                snapshots.loads(damaged)


@seeded
@given(edits=st.lists(st.tuples(st.integers(0, 400), st.binary(max_size=6)), max_size=4))
def test_nonsense_with_a_good_checksum_is_loaded_or_refused(snapshot, edits):
    body = bytearray(snapshot[:-4])
    for at, new in edits:
        body[at : at + 1] = new
    with suppress(SnapshotError):
        assert snapshots.loads(sealed(bytes(body)))["format_version"] == 1


def test_a_newer_format_is_refused(snapshot):
    newer = sealed(snapshot[:-4].replace(b"format_version\x01", b"format_version\x02"))
    with pytest.raises(SnapshotError, match="format 2"):
        snapshots.loads(newer)
