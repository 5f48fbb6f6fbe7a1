"""Streams, against a plain reference that keeps every text."""

import random

import pytest

from streamlearn.daemon.streams import Resend, Sending
from streamlearn.errors import InputError
from streamlearn.store.journal import Stream
from tests.store.session import session


def send(streams, texts, rng, start=0):
    """Returns the positions taken, each batch's start, and how many at the end were unchecked."""
    sending, taken, starts, error = Sending(None), [], [], None
    while start < len(texts):
        stop = min(start + rng.choice([1, 7, 60]), len(texts))
        resend = Resend(streams, "s", start, texts[start:stop], sending)
        starts.append(start)
        try:
            while start < stop:
                cut = min(start + rng.choice([1, 20, 99]), stop)
                following = cut if cut < stop else None
                taken += range(max(start, resend.stored(following)), cut)
                resend.advance(0, following, None)
                start = cut
        except InputError as caught:
            error, start = caught, stop  # later batches were sent without waiting
    return taken, starts, error or resend.unchecked


@pytest.mark.parametrize("seed", range(60))
def test_only_the_same_input_is_skipped(seed):
    rng, streams = random.Random(seed), {}
    texts = [rng.choice(["a", "b c", ""]) for _ in range(rng.choice([5, 40, 900]))]
    size = rng.randint(1, len(texts))
    taken, starts, _ = send(streams, texts[:size], rng)
    assert taken == list(range(size)) and len(streams["s"].checksums) < 50

    other = [*texts]
    other[wrong := rng.randrange(size)] += "x"
    recent = [start for start in starts[-16:] if start <= wrong]
    for start in (0, *recent[-1:]):
        taken, _, error = send(streams, other, rng, start)
        assert not taken and isinstance(error, InputError)
    taken, _, doubt = send(streams, other[: rng.randint(wrong + 1, size)], rng)
    assert not taken and doubt

    taken, _, unchecked = send(streams, texts, rng, rng.choice([0, *starts]))
    assert (taken, unchecked) == (list(range(size, len(texts))), 0)
    assert send(streams, texts, rng)[::2] == ([], 0)


def test_a_stream_of_the_first_format_is_trusted_as_far_as_it_went_then():
    rng, streams, texts = random.Random(0), {"s": Stream(30, ())}, list(map(str, range(90)))
    assert send(streams, texts, rng)[::2] == (list(range(30, 90)), 0)
    assert send(streams, texts, rng)[::2] == ([], 0)
    assert isinstance(send(streams, [*texts[:-1], "other"], rng)[2], InputError)


@pytest.mark.parametrize(
    ("settings", "texts"),
    [
        ({}, ["a b", "a c", "d b", "d c"]),  # the last is accepted, and is news all the same
        ({"weighted": True}, ["a b", "a c", "d b", "d c"]),
        ({"trees": True}, ["[a] b", "[a] c", "[d] b", "[d] c"]),
        ({"tokens": "log", "open_classes": 3}, ["up", "job done", "no route", "disk failed"]),
    ],
)
def test_with_no_checksums_only_what_the_state_has_had_is_skipped(state, settings, texts):
    sentences = [text.split() for text in texts]
    with session(state, **settings) as learning:
        learning.learn(sentences[:3])
        learning.pipeline.recorder.streams["s"] = Stream(3, ())
        assert set(learning.learn(sentences[:3], "s").verdicts.values()) == {"resent"}
        verdicts = learning.learn([sentences[0], sentences[3], sentences[2]], "s").verdicts
        assert [verdicts[at] == "resent" for at in range(3)] == [True, False, True]
        assert learning.pipeline.head.sentences == 4
