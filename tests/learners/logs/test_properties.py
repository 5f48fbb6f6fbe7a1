"""What holds for any stream, and the matcher against a plain reference."""

import copy
import random
import re

import pytest

from streamlearn import LogLearner
from streamlearn.learners.logs.engine.matcher import Matcher, Template
from streamlearn.learners.logs.learner import UNSEEN
from streamlearn.learners.logs.spelling import LONG, WIDE, Spelling, slot

WORDS = "red tan sky oak elm fir user is for msg host failed ERROR INFO Running x.y q_r 7 200 a1"
ODD = [
    "10:00:00",
    "/a/b",
    "<*>",
    "Jan",
    "KB",
    "用户",
    "é",
    "\n  at x",
    "\r",
    "\x1b[0m",
    "token=",
    '{"a":1}',
]
MARKS = [" "] * 12 + list("=,:|\"'[]()-./\t") + [", ", ""]


def stream(rng, size):
    """Variations on a few lines, so that slots open and templates merge."""
    words = WORDS.split() + ODD
    forms = [
        [(rng.choice(words), rng.choice(MARKS)) for _ in range(rng.randint(1, 9))] for _ in "123456"
    ]
    for _ in range(size):
        parts = list(rng.choice(forms))
        for _ in range(rng.randrange(3)):
            at = rng.randrange(len(parts))
            parts[at : at + rng.randrange(2)] = [(rng.choice(words[:6] * 3 + words), parts[at][1])]
        yield "x" * (rng.random() < 0.1) + "".join(word + mark for word, mark in parts) + "."


def untimed(learner):
    return [{k: v for k, v in one.items() if "seen" not in k} for one in learner.templates()]


@pytest.mark.parametrize("seed", [*range(20), 39, 59])
def test_check_foretells_learning_and_a_copy_goes_on_alike(seed):
    lines = list(stream(random.Random(seed), 250))
    learner, alerts, ids = LogLearner(), [], set()
    for number, line in enumerate(lines):
        if number == 100:
            copied, before = copy.copy(learner), len(alerts)
        accepted = learner.accepts(line)
        alert = learner.learn(line)
        assert accepted == (alert is None)
        alerts += [alert] * (not accepted)
        parsed = learner.parse(line)
        assert parsed["accepted"], line
        is_variant = accepted and ("=" in line or " (" in line)  # it may get a template in silence
        ids |= {alert.template_id} if alert else {parsed["template_id"]} if is_variant else set()
        assert "token=" in line or len(parsed["values"]) == parsed["template"].count("<*>"), line
    assert copied.learn_many(lines[100:]) == alerts[before:]
    assert untimed(copied) == untimed(learner)
    assert sum(one["count"] for one in learner.templates()) == len(lines)
    gone = {id for alert in alerts for id in alert.merged_ids}
    assert {one["template_id"] for one in learner.templates()} == ids - gone


@pytest.mark.parametrize("seed", range(8))
def test_advice_and_forgetting_at_any_time_keep_the_counts(seed):
    rng = random.Random(seed)
    learner, taken = LogLearner(), 0
    for line in stream(rng, 200):
        learner.learn(line)
        taken, chosen = taken + 1, rng.choice(learner.templates())
        if (luck := rng.random()) < 0.1:
            word = rng.choice(WORDS.split())
            slots = [
                f"{chosen['template_id']}:{n + 1}" for n in range(chosen["template"].count("<*>"))
            ]
            learner.adjust(**{rng.choice(["matters", "ignore"]): [rng.choice([word, *slots])]})
        elif luck < 0.11:
            learner.adjust(mask=[rng.choice(WORDS.split())])
        elif luck < 0.15:
            counts = {one["template_id"]: one["count"] for one in learner.templates()}
            taken -= counts[learner.parse(line)["template_id"]]
            learner.forget(line)
        assert sum(one["count"] for one in learner.templates()) == taken


def test_any_text_is_read():
    rng, learner = random.Random(3), LogLearner()
    alphabet = "aZf09 :.-/\\<>*[](){}\"'=,@_\n\r\t\x01\x12\x1f\x1bé用ก\ufffd😀"
    lines = ["a" + "".join(rng.choices(alphabet, k=rng.randrange(25))) for _ in range(3000)]
    learner.learn_many(lines)
    assert sum(one["count"] for one in learner.templates()) == len(lines)


def test_matching_agrees_with_a_regular_expression():
    """p and q are plain, RUN is a label, and `lost` is trouble."""
    rng = random.Random(2)
    taken = {slot(0): "([pq] )?", slot(WIDE): "((p|q|RUN) )?", slot(LONG): "([pq] ){0,6}"}
    words = ["p", "q", "RUN", "lost"]
    for _ in range(150):
        shapes = {tuple(rng.choices([*words, *taken], k=rng.randint(1, 4))) for _ in range(5)}
        templates, patterns = [], {}
        for id, shape in enumerate(shapes):
            spelling = Spelling(shape, "w" * len(shape), [" "] * (len(shape) + 1))
            templates.append(
                Template(id, (spelling.pattern, "", spelling.layout, (), False, *UNSEEN))
            )
            patterns[id] = re.compile("".join(taken.get(word, word + " ") for word in shape))
        matcher = Matcher(templates, (), (), ())
        for _ in range(40):
            line = "".join(word + " " for word in rng.choices(words, k=rng.randint(1, 5)))
            ids = [id for id, pattern in patterns.items() if pattern.fullmatch(line)]
            found = matcher.match(line)
            assert found.id in ids if found else not ids
