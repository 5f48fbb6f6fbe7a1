"""The core of the roles learner, and what the cores of both learners must do alike."""

import random
from itertools import count
from zlib import crc32

import msgpack
import pytest

from streamlearn.learners.dependency.roles.learner import RolesLearner
from streamlearn.learners.dependency.roles.review import TRUST
from streamlearn.learners.dependency.roles.rules import Rules
from streamlearn.learners.dependency.roles.theory import AGAIN
from streamlearn.learners.dependency.roles.version import Version
from streamlearn.learners.dependency.table.learner import TableLearner
from streamlearn.trees.forest import Forest
from streamlearn.trees.ldg import DependencyGrammar, Recogniser, difference, read_off, rule_of
from streamlearn.trees.tree import Example
from tests.learners.dependency import targets
from tests.learners.dependency.animals import BANK, FARM, FARM_SAMPLE
from tests.learners.dependency.paper import (
    EXAMPLE_1,
    EXAMPLE_5,
    SAMPLE_4,
    SAMPLE_5,
    chain,
    grammar,
    sample,
    tree,
)
from tests.learners.dependency.targets import answer_all, large_case, slipping, small_case
from tests.learners.dependency.test_learner import chance, fallible
from tests.learners.dependency.test_traps import all_pairs_but

knows_farm = Recogniser(FARM).accepts


def teach(examples, oracle, core=RolesLearner, **more):
    return targets.teach(examples, oracle, core=core, **more)


def result(learner):
    return learner.publisher.hypothesis.grammar()


def is_farm(learner):
    return len(result(learner).rules) == 13 and difference(result(learner), FARM) is None


def reopened(learner):
    packed = msgpack.packb(learner.to_data())
    other = type(learner).from_data(msgpack.unpackb(packed, use_list=False, strict_map_key=False))
    hypothesis = type(learner.publisher.hypothesis)()
    hypothesis.revise(learner.publisher.hypothesis.whole())
    other.publisher.resume(hypothesis)
    return other


@pytest.mark.parametrize("seed", range(5))
def test_the_compiled_rules_agree_with_a_plain_recogniser_as_they_change(seed):
    rng, forest, present = random.Random(seed), Forest(), {}
    rules, nodes = Rules(forest), [forest.node((word, 0)) for word in "ab"]

    roles = (0, 1, 65 if seed % 2 else 2)  # 1 and 65 share a bit

    def shape(choices):
        below = rng.choices(choices, k=rng.randint(0, 2))
        return (rng.choice("ab"), rng.randint(0, len(below)), *below)

    for _ in range(150):
        nodes.append(forest.node(shape([node for node in nodes if forest.sizes[node] < 9])))
        if present and rng.random() < 0.3:
            rules.drop(rule := rng.choice(list(present)))
            del present[rule]
        elif (rule := (rng.choice(roles), shape(roles))) not in present:
            rules.add(rule)
            present[rule] = rule_of(str(rule[0]), rule[1])
        plain = Recogniser(DependencyGrammar(tuple(present.values()), "0"))
        for node in rng.choices(nodes, k=3):
            assert set(map(str, rules.roles(node))) == plain.names(forest.tree(node))
    accepted = [node for node in dict.fromkeys(nodes) if plain.accepts(forest.tree(node))]
    assert rules.errors(dict.fromkeys(nodes, False)) == accepted


@pytest.mark.parametrize(
    ("target", "texts"),
    [
        (grammar(EXAMPLE_1), SAMPLE_4),
        (grammar(EXAMPLE_5), SAMPLE_5),
        (all_pairs_but("p Y V"), ["r [p [x] [u]]", "s [p [y] [v]]"]),
        (grammar("S -> s A\nA -> x | y | f B\nB -> x"), ["s [x]", "s [y]", "fragment: f [x]"]),
        (grammar("S -> a | b | c A\nA -> a"), ["a", "b", "c [a]"]),
        (grammar("S -> A v\nA -> n"), ["[n] v"]),
        (grammar("S -> a O\nO -> a | a S"), ["a [" * 999 + "a" + "]" * 999]),
    ],
    ids=range(7),
)
def test_the_papers_examples_and_the_traps(target, texts):
    learner = teach(sample(*texts), Recogniser(target).accepts)
    assert difference(result(learner), target) is None
    assert not learner.publisher.hypothesis.exceptions


def test_a_no_is_evidence():
    oracle = Recogniser(all_pairs_but("p Y U")).accepts
    hypothesis = teach(sample("r [p [x] [u]]", "s [p [y] [v]]"), oracle).publisher.hypothesis
    assert not hypothesis.accepts(tree("r [p [y] [u]]")) and not hypothesis.exceptions
    assert hypothesis.accepts(tree("r [p [y] [v]]"))


def test_accepted_trees_still_count():
    def oracle(asked):
        return asked == chain("a" * len(asked.words)) and len(asked.words) != 5

    learner = teach([Example(chain("a")), Example(chain("aa"))], oracle)
    learner.add(Example(chain("a" * 7)))
    learner.rest()
    answer_all(learner, oracle)
    hypothesis = learner.publisher.hypothesis
    assert [n for n in range(1, 30) if not hypothesis.accepts(chain("a" * n))] == [5]
    assert not hypothesis.exceptions


def test_random_grammars_come_out_exactly_for_few_of_the_tables_queries():
    ours = theirs = 0
    for target, examples in map(small_case, range(40)):
        oracle = Recogniser(target).accepts
        learner = teach(examples, oracle)
        assert difference(result(learner), target) is None
        ours += len(learner.answers)
        theirs += len(teach(examples, oracle, TableLearner).answers)
    assert 8 * ours <= theirs  # scripts/score-trees has the figure for 200


@pytest.mark.parametrize("seed", range(3))
def test_a_large_random_grammar_comes_out_exactly(seed):
    target, examples = large_case(seed)
    assert difference(result(teach(examples, Recogniser(target).accepts)), target) is None


def test_a_true_sentence_is_not_outvoted_by_one_change_made_in_several_places():
    target, examples = small_case(1107)
    learner = teach(examples, Recogniser(target).accepts)
    assert difference(result(learner), target) is None and not learner.theory.beliefs.aside


@pytest.mark.parametrize("flaws", [{}, {"unsure": 0.2}, {"unsure": 1}, {"wrong": 0.02}])
def test_every_version_agrees_with_all_trees_and_all_answers_so_far(flaws):
    for seed in range(5):
        target, examples = small_case(seed)
        oracle, learner, copy = fallible(target, **flaws), RolesLearner(), Version()
        known = {}
        for example in examples[:12]:
            learner.add(example)
            known |= {} if example.fragment else {example.tree: True}
            assert all(map(learner.publisher.hypothesis.accepts, known))
        learner.rest()
        while learner.questions and len(learner.answers) < 300:
            question = next(iter(learner.questions))
            assert question not in learner.answers
            asked = learner.tree(question)
            learner.answer(question, known.setdefault(asked, oracle(asked)))
            if len(learner.answers) % 37 == 0:
                learner.conclude()
            elif not any(c.reason != "no derivation" for c in learner.publisher.changes):
                continue
            for change in learner.publisher.changes:
                copy.revise(change.revision)
            learner.publisher.changes.clear()
            assert copy == learner.publisher.hypothesis
            for judge in (copy.accepts, Recogniser(copy.grammar()).accepts):
                assert all(judge(one) == said for one, said in known.items() if said is not None)
        assert copy.rules or not learner.answers


@pytest.mark.parametrize("seed", range(6))
def test_neither_the_order_of_answers_nor_restarts_matter(seed):
    target, examples = small_case(seed)
    oracle, rng = Recogniser(target).accepts, random.Random(seed)
    learner, changes = RolesLearner(), []
    for example in examples:
        learner.add(example)
    learner.rest()
    while learner.questions:
        question = rng.choice(list(learner.questions))
        learner.answer(question, oracle(learner.tree(question)))
        if rng.random() < 0.2:
            changes += learner.publisher.changes
            before, learner = learner.questions, reopened(learner)
            assert learner.questions == before
    assert changes + learner.publisher.changes == teach(examples, oracle).publisher.changes


@pytest.mark.parametrize("seed", range(4))
def test_the_table_goes_on_from_its_saved_state(seed):
    target, examples = small_case(seed)
    oracle, rng, learner = Recogniser(target).accepts, random.Random(seed), TableLearner()
    for example in examples:
        learner.add(example)
    learner.rest()
    while learner.questions:
        learner.answer(question := next(iter(learner.questions)), oracle(learner.tree(question)))
        if rng.random() < 5 / (20 + len(learner.answers)):
            learner = reopened(learner)
    assert difference(result(learner), target) is None and learner.audit_finished


def test_one_slip_anywhere_leaves_no_trace():
    clean = teach(sample(*FARM_SAMPLE), knows_farm)
    assert is_farm(clean)
    for slip in range(len(clean.answers)):
        turns = count()
        learner = teach(sample(*FARM_SAMPLE), lambda t: knows_farm(t) != (next(turns) == slip))  # noqa: B023
        assert is_farm(learner), slip


def test_slips_on_one_answer_in_a_hundred():
    learners = [teach(sample(*FARM_SAMPLE), slipping(knows_farm, 0.01, s)) for s in range(30)]
    assert all(map(is_farm, learners))
    assert any(learner.theory.beliefs.slips for learner in learners)


def test_a_lone_answer_that_is_kept_to_holds_only_for_its_own_tree():
    odd = tree("[[this] hen] nudges [[this] hen]")
    hypothesis = teach(sample(*FARM_SAMPLE), knows_farm).publisher.hypothesis
    assert hypothesis.accepts(odd)
    hypothesis = teach(
        sample(*FARM_SAMPLE), lambda t: knows_farm(t) and t != odd
    ).publisher.hypothesis
    assert list(hypothesis.suspects) == [odd] and not hypothesis.accepts(odd)
    assert len(hypothesis.grammar(suspects=False).rules) == 13
    assert difference(hypothesis.grammar(), FARM) == odd


def test_an_oracle_that_always_answers_alike_is_not_asked_twice_for_long():
    examples, rules = [], []
    for n in range(100):  # each tree forces a distinction that has no other form
        examples += sample(f"v{n} [x]", f"v{n} [y{n}]")
        rules += [f"S -> v{n} N{n}", f"N{n} -> x | y{n}"]
    learner = teach(examples[:120], Recogniser(grammar("\n".join(rules))).accepts)
    again = [number for number, question in enumerate(learner.answers) if question >= AGAIN]
    assert 0 < len(again) <= TRUST < len(learner.theory.beliefs.contexts)


@pytest.mark.parametrize("seed", range(10))
def test_a_correction_holds_at_once_and_leads_to_the_target(seed):
    right = teach(sample(*FARM_SAMPLE), knows_farm)
    slip = right.tree(random.Random(seed).choice(list(right.answers)))
    learner = teach(sample(*FARM_SAMPLE), lambda asked: knows_farm(asked) != (asked == slip))
    learner.correct(learner.question(slip), knows_farm(slip))
    assert learner.publisher.hypothesis.accepts(slip) == knows_farm(slip)
    answer_all(learner, knows_farm)
    assert is_farm(learner)


@pytest.mark.parametrize("core", [RolesLearner, TableLearner])
@pytest.mark.parametrize("place", [0, 2, 5])
@pytest.mark.parametrize("answered", [True, False])
def test_forgetting_takes_a_tree_and_its_words_away(core, place, answered):
    target = FARM._replace(rules=FARM.rules + grammar("N -> D yak\nD -> this").rules)
    oracle, examples = Recogniser(target).accepts, sample(*FARM_SAMPLE)
    stray = Example(tree("[[this] yak] eats"))
    learner = teach([*examples[:place], stray, *examples[place:]], oracle, core)
    assert learner.publisher.hypothesis.accepts(tree("[[that] yak] eats"))
    learner.publisher.changes.clear()
    learner.forget([stray])
    assert learner.publisher.changes[0].reason == "withdrawn"
    assert all(rule.word != "yak" for rule in result(learner).rules)
    assert all(learner.publisher.hypothesis.accepts(one.tree) for one in examples)
    learner = learner if answered else reopened(learner)
    answer_all(learner, lambda asked: "yak" not in asked.words and oracle(asked))
    assert difference(result(learner), FARM) is None


@pytest.mark.parametrize("seed", range(12))
def test_any_mixture_of_calls_keeps_the_promises(seed):
    target, examples = small_case(seed)
    oracle, rng, learner = (
        slipping(Recogniser(target).accepts, 0.03, seed),
        random.Random(seed),
        RolesLearner(),
    )
    examples, given = list(dict.fromkeys(examples)), []
    for _ in range(60):
        what, unused = rng.random(), [one for one in examples if one not in given]
        if what < 0.3 and unused:
            relations = tuple(
                rng.choices(["", "a", "b", "c"], k=len((one := rng.choice(unused)).tree.words))
            )
            learner.add(one._replace(relations=relations * (seed % 2)))
            given.append(one)
        elif what < 0.45:
            learner.rest()
        elif what < 0.52 and given:
            learner.forget([given.pop(rng.randrange(len(given)))])
        elif what < 0.6 and learner.answers:
            asked, said = (
                learner.tree(rng.choice(list(learner.answers))),
                rng.choice([True, False, None]),
            )
            if Example(asked) not in given:
                learner.correct(learner.question(asked), said)
                assert said in (None, learner.publisher.hypothesis.accepts(asked))
        elif what < 0.65:
            learner = reopened(learner)
        for _ in range(rng.randrange(12)):
            for question in list(learner.questions)[:1]:
                learner.answer(question, oracle(learner.tree(question)))
        assert all(learner.publisher.hypothesis.accepts(e.tree) for e in given if not e.fragment)


def test_relations_are_the_first_guess_and_name_the_nonterminals():
    target, learner = read_off(BANK), RolesLearner()
    for example in BANK:
        learner.add(example)
    learner.rest()
    assert difference(result(learner), target) is None and learner.auditing
    assert {rule.name for rule in result(learner).rules} == {"S"} | {
        r.name for r in target.rules
    } - {""}
    answer_all(learner, Recogniser(target).accepts)
    assert difference(result(learner), target) is None
    assert len(learner.answers) <= 5 * len(target.rules)


def test_a_guess_that_the_teacher_refuses_is_split():
    target = grammar("S -> One barks | Many bark\nOne -> dog | cat\nMany -> dogs | cats")
    texts = ["[dog] barks", "[cat] barks", "[dogs] bark", "[cats] bark"]
    examples = [Example(tree(text), False, ("nsubj", "root")) for text in texts]
    found = result(teach(examples, Recogniser(target).accepts))
    assert difference(found, target) is None and len(found.rules) == 6
    assert all(rule.name.startswith(("S", "nsubj")) for rule in found.rules)


def test_dont_know_is_never_taken_as_no():
    def oracle(asked):
        pairs = {chain(pair): True for pair in ("sx", "sy", "tx")} | {chain("ty"): None}
        return pairs.get(asked, False)

    learner = teach(sample("s [x]", "s [y]", "t [x]"), oracle)
    assert learner.publisher.hypothesis.accepts(chain("ty"))


@pytest.mark.parametrize(
    "oracle",
    [
        lambda asked: chance(asked, 0) < 0.5,
        lambda asked: asked.words.count("a") == asked.words.count("b"),
        lambda asked: crc32(repr(asked).encode()) % 10 > 0,
        lambda asked: False,
    ],
    ids=["random", "not regular", "mostly yes", "never"],
)
def test_the_dialogue_ends_though_the_answers_fit_no_grammar(oracle):
    examples = sample("a [b]", "a [a [b [b]]]", "[a] b [[b] a]")
    learner = teach(examples, oracle)
    known = {learner.tree(q): said for q, said in learner.answers.items()}
    known |= {example.tree: True for example in examples}
    assert all(learner.publisher.hypothesis.accepts(one) == said for one, said in known.items())
