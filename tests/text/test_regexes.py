"""A user's pattern means what it does to `re`."""

import random
import re
import sys
from unicodedata import normalize

import pytest

from streamlearn.settings import Settings, recall
from streamlearn.text.notation import sentence_notation
from streamlearn.text.regexes import Regex

LETTERS = "aAbsk_1 -.{}\n\x1cé٣²कि่İıſKß"
ATOMS = [r"\w", r"\W", r"\d", r"\s", r"\S", ".", "[^a]", r"[\w.-]", r"[^\W\d]", "[a-s]", "{s}"]
ATOMS += ["{id}", "{e<=1}", *map(re.escape, LETTERS)]
ANCHORS = [r"\b", r"\B", "^", "$", r"\A", r"\Z", r"(?<=\w)", "(?<!a.)"]


def pattern(rng, depth=2):
    parts = []
    for _ in range(rng.randint(1, 3)):
        if rng.random() < 0.15:
            parts.append(rng.choice(ANCHORS))
            continue
        part = rng.choice(ATOMS)
        if depth and rng.random() < 0.3:
            opening = rng.choice(["(", "(?:", "(?i:", "(?s:", "(?m:", "(?>", "(?=", "(?!"])
            part = f"{opening}{pattern(rng, depth - 1)}|{rng.choice(ATOMS)})"
        if not part.startswith(("(?=", "(?!")):
            part += rng.choice(["", "", "", "+", "?", "+?", "{2}", "{1,2}"])
        parts.append(part)
    return "".join(parts)


def test_random_patterns_match_as_in_re():
    rng, found = random.Random(1), 0
    for number in range(400):
        source, ignore_case = pattern(rng), number % 4 == 0
        plain, ours = re.compile(source, re.I * ignore_case), Regex("mask", source, ignore_case)
        substitute = ours.limited("sub", "<>")
        letters = LETTERS if number % 8 < 1 or number % 8 > 6 else LETTERS[: LETTERS.index("é")]
        for _ in range(20):
            text = "".join(rng.choices(letters, k=rng.randint(1, 8)))
            assert substitute(text) == plain.sub("<>", text), (source, text)
            assert re.sub(ours.source, "<>", text) == plain.sub("<>", text)
            found += bool(plain.search(text))
    assert found > 1000


@pytest.mark.parametrize("source", [r"\w+", r"\d+", r"\s+", "(?i)[a-z]+", r"(?a)\w+"])
def test_a_class_has_the_same_members_in_all_of_unicode(source):
    find = Regex("mask", source).limited("findall")
    for start in range(0, sys.maxunicode // 4, 0x4000):
        text = "".join(map(chr, range(start, start + 0x4000)))
        assert find(text) == re.findall(source, text)


def masked(line, settings):
    return " ".join(sentence_notation(settings).parse_one(line))


@pytest.mark.parametrize(
    ("mask", "line", "expected"),
    [
        ("/users/{id}", "GET /users/{id} /users/7", "GET <*> /users/7"),
        ("key={s}", "key={s} key: keyx", "<*> key : keyx"),
        (r"(?P<q>['*])\w+(?P=q)", "*a* *b'", "<*> *b'"),
        (r"(?i)(a)?(?(1)\1|b)", "aA b c", "<*> <*> c"),
        (normalize("NFD", r"clé=\w+"), "la clé=x", "la <*>"),
        (normalize("NFD", "é{2}|[üö]|암호"), "éé é u ö 암호", "<*> é u <*> <*>"),
        ("\u095b{2}", normalize("NFC", "\u095b\u095b \u095b"), normalize("NFC", "<*> \u095b")),
    ],
)
def test_masks(mask, line, expected):
    assert masked(line, Settings(mask=(mask,))) == expected


def test_a_state_that_names_no_rules_keeps_its_letters():
    old = recall({}, {"mask_token": [r"\w+"]})
    assert masked("किताब a-b", old) == "<*> a-b"
    assert masked("किताब a-b", Settings(mask_token=(r"\w+",))) == "किताब a-b"
    assert re.fullmatch(Regex("mask", r"\b\w+", rules=1).source, "किताब")
