"""Each export, in its real consumer, agrees with the learner."""

import itertools
import random
import shutil
import subprocess
from xml.etree import ElementTree

import lark as real_lark
import pytest

from streamlearn.grammar.cfg import Grammar, Nonterminal, Pattern
from streamlearn.grammar.export import dot, gbnf, json, lark, nltk, plain
from streamlearn.grammar.export.common import ExportError
from streamlearn.grammar.export.left_corner import without_left_recursion
from streamlearn.grammar.generate import at_random
from streamlearn.grammar.simplify import without_empty_rules
from streamlearn.settings import Settings
from streamlearn.text.escape import escape
from streamlearn.text.patterns import typing, with_patterns
from streamlearn.text.tokens import tokenizer
from tests.grammar.consumers import (
    by_gbnf,
    by_lark,
    by_llama_cpp,
    by_llguidance,
    by_nltk,
    llama_cpp,
    llama_cpp_loads,
)
from tests.grammar.languages import accepted, alphabet_of, language, learned, strings
from tests.learners.substitution.paper import TABLE_1
from tests.learners.substitution.streams import probes, random_stream

AWKWARD = [
    *("\\", '\\"', "\\\\", "\\n", "\\x41", "'''", '"', "it's", "/", "//", "#", "%ignore", "|"),
    *("->", "::=", "[a]", "]", "^", "a-b", "*", "+", "{1}", "$", "&amp;", "<b>", "<unk>", "~~"),
    *("S", "start", "root", "ws", "cut", "sentence", "_s", "_blank", "__anon_0", "pattern_1", "7"),
    *(
        "é",
        "ß",
        "İz",
        "ΟΔΟΣ",
        "猫",
        "😀",
        "\x1b[0m",
        "\x08",
        "\x7f",
        "\u200b",
        "\u0600",
        "\U000e0001",
    ),
]


def text_of(lines):
    return "".join(line + "\n" for line in lines)


def assert_typed_lines_agree(settings, lines, candidates):
    """Lark and llguidance take exactly the lines that the learner does."""
    tokenize = tokenizer(settings)
    learner = learned(filter(None, map(tokenize, lines)), settings.k, settings.l)
    grammar = with_patterns(learner.grammar(), settings)
    for_lark = text_of(lark.write(grammar, typing(settings)))
    for_llama = text_of(gbnf.write(grammar, typing(settings)))
    assert all(escape(line) == line for line in (for_lark + for_llama).split("\n"))
    consumers = {"lark": by_lark(for_lark), **by_gbnf(for_llama)}
    verdicts = []
    for line in dict.fromkeys([*lines, *candidates]):
        verdicts.append(bool(tokenize(line)) and learner.accepts(tokenize(line)))
        for name, accepts in consumers.items():
            assert accepts(line) in (verdicts[-1], None), (name, line, lines)
    return verdicts


def typed(tokens, rng, gaps):
    return "".join(rng.choice(gaps) + token for token in tokens) + rng.choice(gaps)


@pytest.mark.parametrize(
    ("tokens", "alphabet"),
    [
        ("words", ["a", ",", "ab", "(", "a,b", "b"]),
        ("whitespace", ["a", ",", "ab", "b", "a,", "("]),
        ("log", ["a", "=", "ab", "[", "b", "a.b"]),
        ("chars", ["a", " ", "b", ",", "\t", "c"]),
    ],
)
def test_lines_are_taken_as_typed(tokens, alphabet):
    verdicts = []
    for seed in range(12):
        rng, rename = random.Random(seed), dict(zip("abcdef", alphabet, strict=True))
        k, l = [(0, 0), (1, 0), (0, 1), (1, 1)][seed % 4]
        settings = Settings(tokens=tokens, k=k, l=l, lowercase=seed % 3 == 0)
        stream = [[rename[token] for token in s[:5]] for s in random_stream(seed)[:7]]
        lines = [("" if tokens == "chars" else " ").join(sentence) for sentence in stream]
        tried = [list(s[:6]) for s in probes(list(map(tuple, stream)), seed, 15)[-15:]] + stream * 3
        gaps = [""] * 9 + [" "] if tokens == "chars" else ["", "", " ", " ", "\t\u00a0"]
        candidates = [typed(sentence, rng, gaps) for sentence in tried]
        candidates += [line.upper() for line in candidates[-5:]]
        verdicts += assert_typed_lines_agree(settings, lines, candidates)
    assert 0.3 < sum(verdicts) / len(verdicts) < 0.9


def test_every_way_to_space_punctuation():
    tokens = ["say", '"', "hi", ",", "(", "you", ")", "!"]
    ways = itertools.product(["", " "], repeat=len(tokens) - 1)
    candidates = ["".join(map("".join, zip(tokens, (*gaps, ""), strict=True))) for gaps in ways]
    verdicts = assert_typed_lines_agree(Settings(), [" ".join(tokens)], candidates)
    assert sum(verdicts) == 3 * 7 * 4


@pytest.mark.parametrize("tokens", ["words", "whitespace", "log", "chars"])
@pytest.mark.parametrize("lowercase", [False, True])
def test_awkward_tokens_stay_text(tokens, lowercase):
    # Each token heads a class of its own, so that names are made from it too.
    lines = [f"{n} {rest}" for n, token in enumerate(AWKWARD) for rest in (token, f"w{n}")]
    if tokens == "chars":
        lines = [f"{chr(0x4E00 + n)}{token}" for n, token in enumerate(AWKWARD) if "İ" not in token]
    candidates = [line[:-1] for line in lines[::2]] + [line.upper() for line in lines[::2]]
    settings = Settings(tokens=tokens, lowercase=lowercase)
    assert not all(assert_typed_lines_agree(settings, lines, candidates))


MASKED = ["v 3", "v 3.5", "v x3", "v 3.", "v .3", "v 3 4", "v", "v x", "v Mon", "v MON", "v <*>"]


@pytest.mark.parametrize("tokens", ["words", "whitespace", "log"])
@pytest.mark.parametrize(
    "masks",
    [
        {"mask": (r"\d+",)},
        {"mask": (r"<n>=[0-9]",), "mask_token": ("Mo|Mon|Monday",), "lowercase": True},
        {"mask_token": (r"[\d.]*\d[\d.]*|.{2}n",)},
        {"mask_token": (r"^(?i:mon)$", r"[^\Wv]{1,3}?")},
    ],
    ids=str,
)
def test_masks_are_patterns(tokens, masks):
    lines = ["v 12", "v 12 ok", "v Mon ok"]
    candidates = [*MASKED, "v ٣", "v 1=2", "v 1 ok", "v 1ok", "v Monday ok", "v12", "v Mond"]
    assert not all(assert_typed_lines_agree(Settings(tokens=tokens, **masks), lines, candidates))


def test_a_pattern_that_is_not_regular_is_refused():
    grammar = Grammar((Nonterminal("S", ((Pattern("<*>", r"(a+)b\1"),),)),))
    for writer in lark, gbnf:
        with pytest.raises(ExportError, match="reference to a group"):
            list(writer.write(grammar, typing(Settings())))


def test_a_parse_tree_holds_the_tokens():
    grammar = learned(map(tokenizer(Settings()), TABLE_1)).grammar()
    text = text_of(lark.write(grammar, typing(Settings())))
    tree = real_lark.Lark(text).parse("is the man who is hungry ordering dinner?\n")
    tokens = tree.scan_values(lambda value: isinstance(value, real_lark.Token))
    assert " ".join(tokens) == "is the man who is hungry ordering dinner ?"
    assert tree.data == "sentence"
    assert by_llguidance(text, "lark")("is the man hungry?")
    text = text_of(lark.write(learned([("a", ",", "b")]).grammar(), typing(Settings())))
    assert real_lark.Lark(text).parse("a ,b").children == ["a", ",", "b"]
    assert by_llguidance(text, "lark")("a, b")


def test_llguidance_takes_a_class_of_thousands_of_words():
    lines = [f"go w{n}" for n in range(2500)] + ["go far away"]
    grammar = learned(line.split() for line in lines).grammar()
    accepts = by_llguidance(text_of(gbnf.write(grammar, typing(Settings()))))
    assert accepts("go w2499") and accepts("go far away") and not accepts("go w2500")


def test_left_recursion_goes_and_the_language_stays():
    recursive = 0
    for seed in range(80):
        grammar = learned(random_stream(seed), seed % 2).grammar()
        result = without_empty_rules(without_left_recursion(grammar))
        assert language(result, 4) == language(grammar, 4)
        recursive += left_recursive(grammar)
        assert not left_recursive(result)
    assert recursive > 30


def left_recursive(grammar):
    pairs = {(head, body[0]) for head, body in grammar.rules() if isinstance(body[0], int)}
    while pairs != (kept := {pair for pair in pairs if any(pair[1] == one for one, _ in pairs)}):
        pairs = kept
    return bool(pairs)


@pytest.mark.skipif(not llama_cpp(), reason="llama.cpp is not installed")
def test_llama_cpp_matches_and_would_refuse_left_recursion():
    accepts = by_llama_cpp('root ::= "a" "é" root?\n')
    assert list(map(accepts, ["aé", "aéa", "aéaé", "b"])) == [True, False, True, False]
    assert not llama_cpp_loads('root ::= root? "a"\n')


@pytest.mark.parametrize(("k", "l"), [(0, 0), (1, 0), (0, 1), (1, 1)])
def test_nltk_agrees(k, l):
    for seed in range(8):
        rng = random.Random(seed + 10 * k + 100 * l)
        rename = dict(zip("abcdef", rng.sample([*AWKWARD, " "], 6), strict=True))
        stream = [tuple(map(rename.get, sentence)) for sentence in random_stream(seed)[:10]]
        learner = learned(stream, k, l)
        grammar = learner.grammar(raw=seed == 0)
        accepts = by_nltk(text_of(nltk.write(grammar)))
        tried = [*strings(alphabet_of(stream), 2), *itertools.islice(at_random(grammar, rng, 6), 9)]
        assert set(filter(accepts, tried)) == accepted(learner, tried)


def awkward_grammar():
    lines = [(str(n), rest) for n, token in enumerate(AWKWARD) for rest in (token, "w" * (n + 1))]
    return learned([(first + "#", rest) for first, rest in lines]).grammar()


def test_nltk_takes_any_token():
    accepts = by_nltk(text_of(nltk.write(awkward_grammar())))
    assert all(accepts((f"{n}#", token)) for n, token in enumerate(AWKWARD))
    text = text_of(nltk.write(learned([["5'1\"", "a"], ["5'1''", "b", "c"]]).grammar()))
    assert "# The token 5'1\" is written 5'1''_\n" in text
    assert by_nltk(text)(["5'1''_", "a"]) and not by_nltk(text)(["5'1''", "a"])


def test_json_has_every_rule():
    grammar = awkward_grammar()
    data = json.as_data(grammar)
    places = {one["name"]: place for place, one in enumerate(data["nonterminals"])}
    rules = [
        (
            places[rule["head"]],
            tuple(s.get("token") or places[s["nonterminal"]] for s in rule["body"]),
        )
        for rule in data["rules"]
    ]
    assert rules == list(grammar.rules())
    assert places[data["start"]] == 0


@pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not installed")
def test_graphviz_draws_each_token_as_text():
    many = learned([(f"word{n}",) for n in range(3000)]).grammar()
    for grammar in awkward_grammar(), many, Grammar():
        source = text_of(dot.write(grammar)).encode()
        done = subprocess.run(["dot", "-Tsvg"], input=source, capture_output=True, check=True)
        texts = ElementTree.fromstring(done.stdout).findall(".//{*}text")
        drawn = " ".join(word for text in texts for word in (text.text or "").split())
        assert all(f" {one} " in f" {drawn} " for one in plain.spellings(grammar).values())


def test_the_empty_language_loads_and_accepts_nothing():
    empty, how = Grammar(), typing(Settings())
    assert not by_nltk(text_of(nltk.write(empty)))(["a"])
    assert not any(map(by_lark(text_of(lark.write(empty, how))), ["", "a"]))
    for accepts in by_gbnf(text_of(gbnf.write(empty, how))).values():
        assert not any(map(accepts, ["", "a"]))
    assert json.as_data(empty)["start"] is None
