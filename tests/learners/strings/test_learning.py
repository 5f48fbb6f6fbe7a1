"""Known languages are learned, and whatever is made from a grammar agrees with `check`."""

import ipaddress
import json
import re
import tomllib
from functools import cache
from random import Random

import lark
import pytest

from streamlearn import StringLearner
from streamlearn.errors import StreamlearnError
from streamlearn.learners.base import NOWHERE
from streamlearn.learners.registry import kind_of
from streamlearn.settings import Settings
from streamlearn.text.exact import Text
from tests.grammar.consumers import by_gbnf
from tests.learners.strings.teacher import knows_sums

# Reserved words, a level of precedence that matters, a comment mark that two operators would form.
CONDITIONS = lark.Lark(
    r"""
    start: test | IF test THEN start
    test: sum | NOT test
    sum: atom | sum ("+" | MINUS) atom
    atom: NAME | NUMBER | "(" test ")" | MINUS atom
    IF.2: /if\b/
    THEN.2: /then\b/
    NOT.2: /not\b/
    MINUS: /-(?!-)/
    NAME: /(?!(if|then|not)\b)[a-z_][a-z0-9_]*/
    NUMBER: /[0-9]+\b/
    %ignore " "
    """,
    parser="lalr",
)


def oracle_of(parse, *errors):
    def member(text):
        try:
            parse(text)
        except errors:
            return False
        return True

    return member


LANGUAGES = {
    "json": (
        oracle_of(json.loads, ValueError),
        ['{"name": "Ann", "pets": [{"age": 3}, null]}', '[1.5, true, "a\\n"]'],
        ['{"a": {"b": [[], {}, -20, false]}}\n', '"\\u00e9 é \\" [x"', "[0.25,1e9]"],
    ),
    "conditions": (
        oracle_of(CONDITIONS.parse, lark.LarkError),
        ["if not done then count + 1", "(a - 2) + -b", "not (x_1)"],
        ["if(a)then(b)", "not not notes", "if iffy then if 1 then-2", "a - -b", "(not a)+1"],
    ),
    "toml": (
        oracle_of(tomllib.loads, ValueError),
        ['[tool]\nname = "x"\nline-length = 100\n', "# why\nfast = true\nlist = [1, 2]\n"],
        ['a = ["b", 3]\n\n[c-d]\ne = false', "# any: text\n"],
    ),
}


@cache
def learned(name):
    oracle, examples, _ = LANGUAGES[name]
    learner = StringLearner(oracle)
    learner.learn_many(examples)
    return learner


def probes(learner, count):
    """Texts of the grammar, and the same with a character dropped, doubled or changed."""
    rng, texts = Random(0), learner.generate(count, max_length=25)
    for text in texts[:]:
        at = rng.randrange(len(text) or 1)
        texts += [text[:at] + new + text[at + 1 :] for new in ("", text[at : at + 1] * 2, "-")]
        texts += [text.replace(" ", ""), re.sub("[a-z]+", "not", text, count=1)]
    return texts


@pytest.mark.parametrize("name", LANGUAGES)
def test_a_language_is_learned_from_a_few_examples(name):
    (oracle, examples, unseen), learner = LANGUAGES[name], learned(name)
    assert [text for text in examples + unseen if not learner.accepts(text)] == []
    made = learner.generate(500)
    assert len(set(made)) == 500 and all(map(learner.accepts, made))
    assert sum(map(oracle, made)) >= 490
    refused = [text for text in probes(learner, 100) if not oracle(text)]
    assert len(refused) > 100 and sum(map(learner.accepts, refused)) <= len(refused) // 50
    status = learner.status()
    assert status["queries"]["answered"] < 2000 and status["alternatives"] < 60
    assert status["unexplained"] == 0 and status["samples"]["accepted_share"] > 0.9


@pytest.mark.parametrize("name", LANGUAGES)
def test_lark_accepts_what_check_does(name):
    learner = learned(name)
    member = oracle_of(lark.Lark(learner.export("lark")).parse, lark.UnexpectedInput)
    texts = probes(learner, 25) + LANGUAGES[name][2]
    assert [text for text in texts if member(text) != learner.accepts(text)] == []


@pytest.mark.parametrize("name", LANGUAGES)
def test_gbnf_accepts_what_check_does(name):
    learner = learned(name)
    texts = probes(learner, 25) + LANGUAGES[name][2]
    for member in by_gbnf(learner.export("gbnf")).values():
        assert [text for text in texts if member(text) not in (None, learner.accepts(text))] == []


def test_the_grammar_reads_well():
    shown = str(learned("json").grammar())
    assert re.search(r'\(_ "," _ \w+\)\*', shown) and "STRING: /" in shown and "NUMBER: /" in shown


def test_the_order_of_the_answers_does_not_matter():
    oracle, examples, _ = LANGUAGES["conditions"]
    model, rng = kind_of(Settings(strings=True)).model(None), Random(0)
    for example in examples:
        model.learn([Text(example)], NOWHERE)
    model.finish()
    while numbers := model.round().questions:
        number = rng.choice(numbers)
        model.answer("one", [(number, model.query(number), oracle(model.query(number).text))])
    assert model.hypothesis().show() == str(learned("conditions").grammar()).split("\n")


def test_a_copy_asks_nothing_again():
    def counting(text):
        asked.append(text)
        return knows_sums(text)

    asked = []
    first = StringLearner(counting)
    first.learn("1 + 2")
    second = first.copy()
    second.learn("[4, 5]")
    assert second.accepts("[1 + 2, 3]") and len(asked) == len(set(asked))


def test_a_spent_budget_gives_a_grammar_of_all_examples_and_learning_goes_on():
    oracle, examples, _ = LANGUAGES["json"]
    learner = StringLearner(oracle, max_queries=150)
    learner.learn_many(examples)
    assert learner.status()["queries"]["answered"] == 150 and all(map(learner.accepts, examples))
    learner.ask(10_000)
    shown = (str(one.grammar()).split("\n")[1:] for one in (learner, learned("json")))
    assert next(shown) == next(shown)


def test_a_correction_with_no_oracle_at_hand_keeps_what_was_learned():
    asked = {}
    learner = StringLearner(lambda text: asked.setdefault(text, knows_sums(text)))
    learner.learn("[1 + 2, 3]")
    learner.oracle, made = None, learner.generate(20)
    for text in [text for text, member in asked.items() if not member][2:6]:
        learner.correct(text, True)
        assert all(map(learner.accepts, [text, *made]))
    assert learner.status()["queries"]["audit"]


def test_a_correction_changes_the_grammar():
    learner = StringLearner(knows_sums)
    learner.learn_many(["1 + 2", "(3)"])
    learner.correct("((1))", False)
    learner.correct("<7>", True)
    assert [learner.accepts(text) for text in ("((1))", "<7>", "(3)")] == [False, True, True]


@pytest.mark.parametrize("chance", [0, 0.1, 0.5])
def test_answers_that_fit_no_grammar_come_to_an_end(chance):
    examples = ["1 + (2)", "[3, 4]", "a = 'b'"]

    def erratic(text):
        return text in examples or (text.isprintable() and Random(text).random() < chance) or None

    learner = StringLearner(erratic)
    learner.learn_many(examples)
    assert all(map(learner.accepts, examples)) and learner.status()["pending"] == 0


def test_a_long_example_takes_few_queries_and_few_steps():
    oracle, record = LANGUAGES["json"][0], {"id": 7, "tags": ["a", "b"], "ok": True}
    text = json.dumps([record] * 2500)
    learner = StringLearner(oracle)
    learner.learn(text)
    status = learner.status()
    assert len(text) > 100_000 and learner.accepts(text) and not learner.accepts(text[:-1])
    assert status["unexplained"] == 0 and status["queries"]["answered"] < 2000


@pytest.mark.parametrize(("answer", "said"), [(True, "everything"), (False, "refused the")])
def test_a_useless_oracle_is_turned_away(answer, said):
    learner = StringLearner(lambda _: answer)
    with pytest.raises(StreamlearnError, match=said):
        learner.learn("[1]")
    assert learner.status()["queries"]["answered"] == 0


def test_the_limit_of_a_number_is_learned():
    learner = StringLearner(oracle_of(ipaddress.IPv4Address, ValueError))
    learner.learn_many(["192.168.0.1", "10.0.25.3"])
    assert learner.accepts("255.249.99.0")
    assert not any(map(learner.accepts, ["256.0.0.1", "1.1.1.300", "1.01.1.1"]))


def test_a_query_may_be_an_example_that_waits_for_its_turn():
    asked, oracle = [], LANGUAGES["json"][0]
    StringLearner(lambda text: asked.append(text) or oracle(text)).learn_many(['["a", 1]'])
    examples = ['["a", 1]', *[text for text in asked if oracle(text)][:20]]
    learner = StringLearner(oracle, max_queries=5000)
    learner.learn_many(examples)
    assert learner.status()["pending"] == 0
