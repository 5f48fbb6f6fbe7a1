"""With any masks, an export takes the lines that the learner does, or fails with the reason."""

import random
import re

import pytest

from streamlearn.grammar.cfg import Grammar, Nonterminal, Pattern
from streamlearn.grammar.export import gbnf, lark
from streamlearn.grammar.export.common import ExportError
from streamlearn.settings import Settings
from streamlearn.text.patterns import check_masks, typing, with_patterns
from streamlearn.text.tokens import tokenizer
from tests.grammar.consumers import by_gbnf, by_lark
from tests.grammar.languages import learned

ATOMS = ["a", "b", "1", "[0-9]", "[ab]", "[a1]", "-", r"\.", "=", "[ab1.]", r"\S", " "]
OFTEN = [5, 5, 5, 5, 5, 5, 3, 2, 2, 1, 1, 0.5]
LOOKS = [r"(?a:\b)", "(?<=a)", "(?<!1)", "(?<=a=)", "(?=b)", "(?!1-)", r"(?!\.a)", "^", "$"]


def consumers(grammar, how):
    for_lark, for_gbnf = ("\n".join([*form.write(grammar, how), ""]) for form in (lark, gbnf))
    return {"lark": by_lark(for_lark), **by_gbnf(for_gbnf)}


def agreed(settings, lines, probes):
    """The verdict on each probe, which every consumer has given too."""
    check_masks(settings)
    tokenize = tokenizer(settings)
    learner = learned(map(tokenize, lines), 2, 2)
    judges = consumers(with_patterns(learner.grammar(), settings), typing(settings))
    verdicts = {line: learner.accepts(tokenize(line)) for line in [*lines, *probes]}
    for name, accepts in judges.items():
        for line, verdict in verdicts.items():
            assert accepts(line) in (verdict, None), (
                name,
                line,
                settings.mask,
                settings.mask_token,
            )
    return [verdicts[line] for line in probes]


def random_mask(rng):
    def series():
        parts = rng.choices(ATOMS, OFTEN, k=rng.randint(1, 3))
        parts = [parts[0] + rng.choice(["", "+"])] + [
            part + rng.choice(["", "", "+", "?", "*", "{1,2}"]) for part in parts[1:]
        ]
        if rng.random() < 0.4:
            parts.insert(rng.randint(0, len(parts)), rng.choice(LOOKS))
        return "".join(parts)

    return rng.choice(["", "<x>=", "<y>="]) + "|".join(series() for _ in range(rng.randint(1, 2)))


def random_text(rng):
    return "".join(rng.choices("ab1-.=A ", [5, 5, 5, 2, 2, 2, 1, 1], k=rng.randint(1, 5)))


@pytest.mark.parametrize("tokens", ["words", "whitespace", "log"])
def test_random_masks(tokens, rounds=30):
    verdicts, refused = [], 0
    for seed in range(rounds):
        rng = random.Random(f"{tokens} {seed}")
        settings = Settings(
            tokens=tokens,
            lowercase=seed % 5 == 0,
            mask=tuple(random_mask(rng) for _ in range(rng.randint(0, 2))),
            mask_token=tuple(random_mask(rng) for _ in range(rng.randint(0, 2))),
        )
        lines = [
            f"{head} {rest}" for head, rest in zip("pqr", ["<*>", "<x>", "<y> ."], strict=True)
        ]
        lines += ["s " + random_text(rng) for _ in range(3)]
        texts = [random_text(rng) for _ in range(15)] + ["1<x>", "<y>a"]
        probes = [f"{head} {text}{'.' * (head == 'r')}" for text in texts for head in "pqrs"]
        try:
            verdicts += agreed(settings, lines, probes)
        except ExportError:
            refused += 1
    assert 0 < refused < 0.6 * rounds and sum(verdicts) > 2 * rounds


def test_the_first_of_two_masks_wins():
    settings = Settings(mask=(r"<ip>=\b\d+(\.\d+){3}\b", r"(?<=key=)\w+|\d"))
    probes = [
        "from 8.8.8.8.",
        "from 8.8.8.",
        "from x8.8.8.8.",
        "use key=é",
        "use 1.1.1.1",
        "use key=",
    ]
    verdicts = agreed(settings, ["from 10.0.0.1.", "use 7"], probes)
    assert verdicts == [True, False, False, True, False, False]


@pytest.mark.parametrize("rules", [1, 2])
def test_letters_are_the_same_in_every_script(rules):
    settings = Settings(tokens="whitespace", mask_token=(r"x\w+",), token_rules=rules)
    verdicts = agreed(settings, ["a x1", "b xकिताब"], ["a xकिताब", "a xน้ำ", "a x²", "a xé"])
    assert verdicts == [rules == 1, rules == 1, rules == 2, True]


def test_many_words_beside_a_pattern_that_holds_punctuation():
    lines = [f"go w{n:x}".translate({48 + d: 103 + d for d in range(10)}) for n in range(2100)]
    tokenize = tokenizer(settings := Settings(mask=("[0-9]",)))
    grammar = with_patterns(learned(map(tokenize, [*lines, "go 5"])).grammar(), settings)
    for accepts in by_gbnf("\n".join([*gbnf.write(grammar, typing(settings)), ""])).values():
        probes = [lines[0], lines[-1], "go 1.5", "go w", "go 5."]
        assert list(map(accepts, probes)) == [True, True, True, False, False]


@pytest.mark.parametrize(
    ("source", "counts"),
    [
        ("a{20,4096}", [19, 20, 999, 1000, 1020, 3020, 4096, 4097]),
        ("a{2500}", [2499, 2500, 2501]),
        ("a{2001,}", [2000, 2001, 3000]),
        ("(a{1,50}b){1,50}|a{3000}", [2, 3000]),
        ("(a?)*a", [1, 5]),
    ],
)
def test_gbnf_takes_any_repeat(source, counts):
    grammar = Grammar((Nonterminal("S", ((Pattern("<*>", source),),)),))
    text = "\n".join([*gbnf.write(grammar, typing(Settings(tokens="whitespace"))), ""])
    for accepts in by_gbnf(text).values():
        for line in ["aab" * 50, "aab" * 51, *("a" * count for count in counts)]:
            assert accepts(line) == bool(re.fullmatch(source, line)), len(line)


def test_a_long_repeat_in_a_searched_mask():
    probes = ["key " + "k" * 19, "key =" + "k" * 20 + "."]
    settings = Settings(mask=("[a-z]{20,4096}",))
    assert agreed(settings, ["key " + "z" * 30 + "."], probes) == [False, True]


@pytest.mark.parametrize(
    ("masks", "reason"),
    [
        ([r'"[^"]*"'], "can match ' ', and so join tokens"),
        ([r"key=\S+"], "can begin or end with '!'"),
        ([r"(?<=user )\w+"], "looks at what stands around"),
        ([r"^\d+"], "looks at what stands around"),
        ([r"\d+(?=,)"], "looks at what stands around"),
        ([r"<n>=\d", "[a-z]"], "can match in the <n>"),
        ([r"\d", "<k>=k", "z"], "comes after a mask of <k>"),
        ([r"(a)\1"], "reference to a group"),
        (["a++a"], "possessive"),
    ],
)
def test_a_mask_that_no_export_can_follow_is_named(masks, reason):
    with pytest.raises(ExportError, match=f"--mask .*{reason}.*--masked"):
        check_masks(Settings(mask=tuple(masks)))
