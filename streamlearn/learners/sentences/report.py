"""The parts of the report that are about a sentence learner."""

from collections.abc import Iterator
from itertools import takewhile
from math import inf
from random import Random
from typing import Any

from streamlearn.analysis.report.classes import MEMBERS, Class
from streamlearn.analysis.report.history import History, tiles
from streamlearn.analysis.report.rules import linked
from streamlearn.grammar.table import Phrase, unmarked
from streamlearn.learners.sentences.explainer import Explainer
from streamlearn.learners.sentences.hypothesis import SentenceHypothesis
from streamlearn.learners.sentences.overgeneralisation import LEVEL, Reading, history
from streamlearn.wording import Facts

DRAWN = 8
TRIES = 300
LONGEST = 14  # tokens in a drawn sentence, where there is a choice


def sections(hypothesis: SentenceHypothesis, past: History) -> Facts:
    explainer = hypothesis.explainer
    found, count, unit, growth = explainer.classes()
    drawn = _examples(explainer, found)
    readings = _readings(hypothesis, past)
    grammar = hypothesis.grammar()
    rules = linked(grammar)
    names = {
        one.origin: name for one, name in zip(grammar.nonterminals, rules["names"], strict=True)
    }
    classed = {one.phrase[0] for each in found for one in each.members if len(one.phrase) == 1}
    return {
        "edges": bool(explainer.learner.k or explainer.learner.l),
        "tiles": tiles(
            **past.counts("sentences"),
            rules=grammar.rule_count,
            classes=count,
            near_misses_accepted=f"{readings[-1].percent}%" if readings else None,
        ),
        "notices": [_notice(event, explainer, past) for event in past.notices],
        "charts": [
            past.versions(),
            past.accepted(),
            past.chart(
                "Largest class",
                "A sudden leap is a merge that may have gone too far.",
                [(0, 0), *growth.items()],
                unit=unit,
            ),
            past.chart(
                "Over-generalisation",
                "Near misses accepted: two tokens swapped, or one put in.",
                [(one.n, one.percent) for one in readings],
                unit="%",
                sampled=True,
                level=LEVEL,
            ),
        ],
        "classes": {
            "count": count,
            "unit": unit,
            "rows": [each.facts(explainer.text, names) for each in found],
            "alone": [token for token in explainer.known if token not in classed],
        },
        "drawings": sorted(map(hypothesis.why, drawn), key=_plainness),
        "templates": explainer.templates(),
        "grammar": rules,
    }


def _readings(hypothesis: SentenceHypothesis, past: History) -> list[Reading]:
    """Those that were taken while learning. The last holds to the end."""
    with hypothesis.state.journal() as journal:
        readings = [one for one in history(journal) if one.version <= past.version]
    readings = [one._replace(n=min(one.n, past.count)) for one in readings if one.tried]
    return readings + [one._replace(n=past.count) for one in readings[-1:] if one.n < past.count]


def _plainness(answer: Facts) -> tuple[int, int, int]:
    """The first drawing is to show a few substitutions, with direct evidence."""
    steps = answer.get("substitutions", [])
    return abs(len(steps) - 2), sum(len(step["chain"]) for step in steps), len(answer["tokens"])


def _notice(event: Facts, explainer: Explainer[Any], past: History) -> Facts:
    """Each merge of a collapse with the two inputs behind it, and the version that it came in."""
    wanted = {text for merge in event.get("merges", ()) for text in merge["sentences"]}
    earlier = takewhile(lambda one: one[1] <= event["n"], explainer.inputs()) if wanted else ()
    places = {text: n for one, n in earlier if (text := explainer.text(one)) in wanted}

    def with_inputs(merge: Facts) -> Facts:
        (one, other), space = merge["sentences"], explainer.separator
        last = max(places[one], places[other])
        made = (change["version"] for change in past.changes if change["n"] >= last)
        before, after = _context(one, merge["left"], other, merge["right"], space)
        pairs = (one, merge["left"]), (other, merge["right"])
        inputs = [(f"#{places[text]}", before, phrase, after) for text, phrase in pairs]
        return merge | {"inputs": inputs, "version": min(next(made, inf), event["version"])}

    return (
        event | {"merges": list(map(with_inputs, event["merges"]))} if "merges" in event else event
    )


def _context(one: str, left: str, other: str, right: str, space: str) -> tuple[str, str]:
    """What stands before and after `left` in one sentence, and `right` in the other."""
    first, phrase, second, mate = (
        text.split(space) if space and text else list(text) for text in (one, left, other, right)
    )
    return next(
        (space.join(before), space.join(after))
        for at in range(len(first) + 1)
        for before, after in [(first[:at], first[at + len(phrase) :])]
        if (first, second) == (before + phrase + after, before + mate + after)
    )


def _examples(explainer: Explainer[Any], found: list[Class]) -> list[Phrase]:
    """Sentences that were never fed if there are any, and otherwise some that were."""
    learner = explainer.learner
    made = list(explainer.hypothesis.unseen(dict.fromkeys(_variations(explainer, found))))
    made.sort(key=lambda sentence: len(sentence) > LONGEST)
    made = made[: 4 * DRAWN]
    verdicts = zip(made, explainer.quick_verdicts(made), strict=True)
    unseen = [sentence for sentence, accepted in verdicts if accepted]
    fed = list(map(learner.sentence, range(0, learner.folded, learner.folded // DRAWN + 1)))
    return unseen[: DRAWN * explainer.draws_unseen] or fed


def _variations(explainer: Explainer[Any], found: list[Class]) -> Iterator[Phrase]:
    """Input sentences, each with two phrases changed for others of their classes."""
    rng, learner = Random(0), explainer.learner
    mates = {member.phrase: each.members for each in found for member in each.members}
    for _ in range(TRIES if learner.folded else 0):
        sentence = explainer.padded(learner.sentence(rng.randrange(learner.folded)))
        for _ in range(2):
            spans = [
                (start, stop)
                for start in range(min(len(sentence), 4 * LONGEST))
                for stop in range(
                    start + 1, min(start + 4 + learner.k + learner.l, len(sentence)) + 1
                )
                if sentence[start:stop] in mates
            ]
            if spans:
                start, stop = rng.choice(spans)
                mate = rng.choice(mates[sentence[start:stop]][:MEMBERS])
                sentence = sentence[:start] + mate.phrase + sentence[stop:]
        if unmarked(sentence):
            yield unmarked(sentence)
