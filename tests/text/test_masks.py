import random

import pytest

from streamlearn.errors import InputError, StreamlearnError
from streamlearn.settings import Settings
from streamlearn.text import regexes
from streamlearn.text.log_text import log_text
from streamlearn.text.notation import sentence_notation


def parser(**settings):
    parse = sentence_notation(Settings(**settings)).parse_one
    return lambda line: " ".join(parse(line))


@pytest.mark.parametrize(
    ("settings", "line", "masked"),
    [
        ({"mask": (r"\d",)}, "read blk_12x, twice", "read <*> , twice"),
        ({"mask": (r'"[^"]*"',)}, 'said "a b c" aloud', "said <*> aloud"),
        ({"mask": (r"(?<=user )\w+",)}, "user ann left", "user <*> left"),
        ({"mask": (r"<IP>=\d+(\.\d+){3}", r"\d")}, "1.2.3.4 port 22", "<IP> port <*>"),
        ({"mask": ("<Key>=KEY-.",), "lowercase": True}, "Use Key-A", "use <key>"),
        ({"mask": ("(?i)secret",)}, "a SECRETive b", "a <*> b"),
        ({"mask_token": ("May|on",)}, "May on Mayday", "<*> <*> Mayday"),
        ({"mask": (r"\d",), "tokens": "log"}, "f(uid=0,a:b) x.y", "f ( uid = <*> , a : b ) x.y"),
        ({"mask": (r"\d",), "tokens": "whitespace"}, "uid=0, x", "<*> x"),
        ({"tokens": "log"}, "\x1b[1;31mERROR\x1b[0m disk", "ERROR disk"),
    ],
)
def test_a_masked_token_goes_whole_and_stays_masked(settings, line, masked):
    parse = parser(**settings)
    assert parse(line) == masked
    assert parse(masked) == masked


def test_long_lines_and_tokens_are_masked_like_short_ones():
    parse = parser(mask=(r"\d",), mask_token=("x+",))
    assert parse("a" * 5000 + "1 b " + "x" * 5000) == "<*> b <*>"


@pytest.mark.parametrize(
    ("settings", "line", "message"),
    [
        ({"message": r"\]: (.*)"}, "sshd[1]: a b", "a b"),
        ({"message": r"(\w+): (?P<message>.*)"}, "sshd: a b", "a b"),
        ({"message": r"ERROR.*"}, "10:00 ERROR a", "ERROR a"),
        ({"message": r"ERROR (.*)|$"}, "  at Main.run", ""),
        ({"message": "x(.*)"}, "  ", ""),
        ({"field": "msg"}, '{"msg": "a\\nb", "n": 1}', "a b"),
        ({"field": "msg"}, '{"msg": "e\\u0301"}', "é"),
        ({"field": "log.msg"}, '{"log": {"msg": "a"}}', "a"),
        ({"field": "log.msg"}, '{"log.msg": "a"}', "a"),
        ({"field": "log", "message": "> (.*)"}, '{"log": "1 > a"}', "a"),
    ],
)
def test_the_message_is_picked(settings, line, message):
    assert parser(**settings)(line) == message


@pytest.mark.parametrize(
    ("settings", "line", "cause"),
    [
        ({"message": "x(.*)"}, "private", "does not match"),
        ({"field": "msg"}, "private", "not JSON"),
        ({"field": "msg"}, '{"msg": "private \\ud800"}', "not JSON"),
        ({"field": "msg"}, '["private"]', "no text in the field 'msg'"),
        ({"field": "msg"}, '{"msg": {"private": 1}}', "no text in the field 'msg'"),
        ({"field": "msg"}, '{"msg": "private\\u0000"}', "NUL"),
    ],
)
def test_a_line_without_a_message_is_refused_and_not_quoted(settings, line, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        parser(**settings)(line)
    assert "private" not in str(refusal.value)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"mask": ("(a",)}, r"--mask '\(a' is not a regular expression.*position 0"),
        ({"message": "*"}, "--message .* is not a regular expression"),
        ({"mask": ("[[:digit:]]",)}, "is not a regular expression of Python's"),
        ({"mask_token": (r"\d*",)}, "--mask-token .* matches the empty text"),
        ({"mask": ("((a{999}){999}){999}",)}, "repeats something more than"),
        ({"mask": ("(" * 5000 + ")" * 5000,)}, "is not a regular expression"),
        ({"mask": ("a",), "tokens": "chars"}, "--mask needs words"),
        ({"open_classes": 1}, "2 or more"),
    ],
)
def test_a_bad_setting_is_named(settings, cause):
    with pytest.raises(StreamlearnError, match=cause):
        parser(**settings)


@pytest.mark.parametrize("name", ["mask", "mask_token", "message"])
def test_a_runaway_pattern_costs_only_its_lines(name, monkeypatch):
    monkeypatch.setattr(regexes, "LIMIT", 0.01)
    source = "(a|aa)+$"
    parse = parser(**{name: source if name == "message" else (source,)})
    for _ in range(regexes.STRIKES + 2):
        with pytest.raises(InputError, match="takes too long on this line"):
            parse("a" * 90 + "b")
    assert parse("a") in ("a", "<*>")


def test_log_text_reads_like_the_line():
    line = """<*>:<*> sshd[<*>]: can't open "a b" (uid=<*>, user= host=x) for 'y'."""
    assert log_text(sentence_notation(Settings(tokens="log")).parse_one(line)) == line


def test_log_text_splits_into_the_same_tokens():
    parse, rng = sentence_notation(Settings(tokens="log")).parse_one, random.Random(1)
    for _ in range(3000):
        tokens = tuple(rng.choices([*"=,;:|\"'()[]{}.st", "word", "<*>"], k=rng.randint(1, 8)))
        assert parse(log_text(tokens)) == tokens
