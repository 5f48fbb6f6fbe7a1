"""The recogniser against a plain chart, on grammars too large for its first round to settle."""

import random
from collections import defaultdict

import pytest

from streamlearn.learners.sentences.changes import Reason
from tests.learners.sentences.cores import Learner
from tests.reference import PlainGrammar


def zipf_stream(rng, count):
    """A few common tokens make one huge class, and many rare ones make refusals."""
    words = [f"w{rank}" for rank in range(rng.randint(30, 120))]
    weights = [1 / rank**1.3 for rank in range(1, len(words) + 1)]
    return [tuple(rng.choices(words, weights, k=rng.randint(2, 10))) for _ in range(count)]


def plain_chart(table):
    """Every class for every span, with no budget."""
    heads = defaultdict(lambda: defaultdict(set))
    for head, left, right in zip(table.heads, table.lefts, table.rights, strict=True):
        heads[right][left].add(head)
    classes = dict(zip(table.tokens, table.lexicon, strict=True))
    cells = {}

    def derivers(s):
        if s not in cells:
            found = cells[s] = {classes.get(s[0])} if len(s) == 1 else set()
            for cut in range(1, len(s)):
                for right in derivers(s[cut:]) & heads.keys():
                    for left in derivers(s[:cut]) & heads[right].keys():
                        found |= heads[right][left]
        return cells[s]

    return lambda s: table.start in derivers(s)


@pytest.mark.parametrize(("k", "l"), [(0, 0), (1, 0), (0, 1)])
def test_verdicts_on_collapsing_grammars(k, l):
    pad, verdicts, hard = PlainGrammar((), k, l).pad, [], 0
    for seed in range(6):
        rng, learner = random.Random(seed), Learner(k, l)
        stream = zipf_stream(rng, 1350)
        learner.learn_many(stream[: (200 if k + l else 70) * (seed + 1)])
        learner.check_invariants()
        strings, accepts = stream[1200:], plain_chart(learner.rules())
        limit, learner.work_limit = learner.work_limit, 1500
        hard += learner.check_many(strings).count(Reason.UNDECIDED)
        learner.work_limit = limit
        found = [reason is None for reason in learner.check_many(strings)]
        assert found == [accepts(pad(s)) for s in strings], seed
        verdicts += found
    assert hard > 10 and 50 < sum(verdicts) < len(verdicts) - 50


def test_a_sentence_too_long_for_the_chart_is_undecided_at_once():
    learner = Learner()
    learner.learn_many(["a", "aa"])
    assert learner.check_many(["a" * 100_000]) == [Reason.UNDECIDED]


@pytest.mark.parametrize(("k", "l"), [(0, 0), (1, 1)])
@pytest.mark.parametrize(("old", "new"), [("a", "b"), ("", "b"), ("ab", "cde")])
def test_long_sentences_that_differ_in_the_middle_have_no_rule_for_each_two_phrases(k, l, old, new):
    before, after = ([f"{side}{place}" for place in range(100)] for side in "xy")
    learner = Learner(k, l)
    learner.learn_many([[*before, *core, *after] for core in (old, new)])
    assert len(learner.rules().heads) < 3 * 100**2
    learner.learn([*before[-2:], *old, *after[:2]])
    assert learner.accepts([*before[-2:], *new, *after[:2]])
    assert not learner.accepts([*before[1:], *new, *after])


@pytest.mark.parametrize("letters", ["ab", "abdefghi"])
def test_the_estimate_covers_what_folding_takes(letters):
    rng, learner = random.Random(1), Learner()
    halves = ["".join(rng.choices(letters, k=rng.randint(0, 12))) for _ in range(2000)]
    learner.add(half + "c" + half[::-1] for half in halves)
    promised = learner.memory + learner.fold_cost
    learner.fold()
    assert promised / 4 < learner.memory <= promised and learner.fold_cost == 0
