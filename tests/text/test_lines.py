import gzip
import re
import tracemalloc
from itertools import pairwise
from unicodedata import normalize

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from streamlearn.errors import InputError, StreamlearnError
from streamlearn.text.lines import LineSplitter

LIMIT = 12
PIECES = [b"\n", b"\r", b"\r\n", b"a", b" ", b"\0", b"\xff", b"\xe2\x82", b"x" * LIMIT]
PIECES += [text.encode() for text in ("é", "e\u0301", "€", "😀", "\ufeff", "\u2028", "\x85")]

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=400)
streams = st.lists(st.sampled_from(PIECES) | st.binary(max_size=3), max_size=30).map(b"".join)


def split(data, cuts=(), encoding="utf-8", limit=LIMIT):
    """Each line by its number: its text, or the cause of its refusal in a list."""
    splitter, edges = LineSplitter(encoding, limit), [0, *sorted(cuts), len(data)]
    batches = [splitter.feed(data[i:j]) for i, j in pairwise(edges)] + [splitter.finish()]
    found = {}
    for numbers, texts, refusals in batches:
        found |= dict(zip(numbers, texts, strict=True))
        found |= {refusal.line: [refusal.cause] for refusal in refusals}
    return found


def plainly(data):
    lines = re.split(rb"\r\n|\r|\n", data)
    for number, line in enumerate(lines if lines[-1] else lines[:-1], 1):
        try:
            text = line.decode()
        except UnicodeDecodeError:
            text = "\0"
        good = "\0" not in text and len(line) <= LIMIT
        yield number, normalize("NFC", text.lstrip("\ufeff")) if good else None


@seeded
@given(streams, st.lists(st.integers(0, 100), max_size=20))
def test_a_line_is_whole_or_refused_wherever_chunks_end(data, cuts):
    data = b"a" + data
    found = {n: text if isinstance(text, str) else None for n, text in split(data, cuts).items()}
    assert found == dict(plainly(data))


@seeded
@given(streams, st.sampled_from(["utf-8", "utf-16", "utf-32-le", "shift_jis", "cp1252", "utf-7"]))
def test_any_bytes_give_clean_text_or_a_refusal(data, encoding):
    try:
        found = split(data, range(len(data)), encoding)
    except InputError:
        return
    for text in found.values():
        if isinstance(text, str):
            assert not re.search("[\0\r\n\ud800-\udfff]", text)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "latin-1"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends_byte_by_byte(encoding, end):
    data = f"café{end}{end}thé".encode(encoding)
    named = encoding.removesuffix("-sig")
    assert split(data, range(len(data)), named) == {1: "café", 2: "", 3: "thé"}


@pytest.mark.parametrize(
    ("line", "cause"), [(b"caf\xe9", "not valid utf-8"), (b"a\0", "NUL"), (b"a" * 13, "12 bytes")]
)
def test_a_refusal_names_its_cause(line, cause):
    found = split(b"one\n" + line + b"\nthree\n")
    assert cause in found.pop(2)[0] and found == {1: "one", 3: "three"}


@pytest.mark.parametrize(
    ("data", "cause"),
    [("a\n".encode("utf-16"), "utf-16"), (gzip.compress(b"a\n", mtime=0), "gzip")],
)
def test_input_that_is_not_lines_is_refused_whole(data, cause):
    with pytest.raises(InputError, match=cause):
        split(data, [1])


def test_an_endless_line_is_not_held():
    splitter = LineSplitter("utf-8", 1000)
    tracemalloc.start()
    for _ in range(200):
        splitter.feed(b"x" * 65536)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1 << 20 and splitter.feed(b"\nnext\n").texts == ["next"]


@pytest.mark.parametrize("encoding", ["klingon", "base64", ""])
def test_an_unknown_encoding(encoding):
    with pytest.raises(StreamlearnError, match="not a known encoding"):
        LineSplitter(encoding, LIMIT)
