"""The parts of the report that are about a sentence learner."""

from collections.abc import Iterator
from random import Random
from typing import Any

from streamlearn.analysis.report.classes import MEMBERS, Class
from streamlearn.analysis.report.history import History, tiles
from streamlearn.grammar.export import plain
from streamlearn.grammar.table import Phrase, unmarked
from streamlearn.learners.sentences.explainer import Explainer
from streamlearn.learners.sentences.hypothesis import SentenceHypothesis
from streamlearn.learners.sentences.overgeneralisation import LEVEL, Reading, history, measure
from streamlearn.wording import Facts

DRAWN = 8
TRIES = 300
LONGEST = 14  # tokens in a drawn sentence, where there is a choice
QUICK = 30_000  # a table with more rules takes long to reduce, and too long to read


def sections(hypothesis: SentenceHypothesis, past: History) -> Facts:
    explainer = hypothesis.explainer
    found, count, unit, growth = explainer.classes()
    drawn = _examples(explainer, found)
    readings = _readings(hypothesis, past)
    grammar = hypothesis.grammar() if len(explainer.table.heads) <= QUICK else None
    return {
        "tiles": tiles(
            sentences=past.count,
            distinct=len(past.arrivals),
            versions=past.version,
            rules=grammar.rule_count if grammar else None,
            classes=count,
            near_misses_accepted=f"{readings[-1].percent}%" if readings else None,
        ),
        "notices": [_notice(event) for event in past.notices],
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
                empty="Logs are not measured."
                if hypothesis.settings.tokens == "log"
                else "There are too few sentences to measure it.",
            ),
        ],
        "classes": {
            "count": count,
            "unit": unit,
            "rows": [each.facts(explainer.text) for each in found],
        },
        "drawings": sorted(map(hypothesis.why, drawn), key=_plainness),
        "grammar": grammar and list(plain.write(grammar, hypothesis.separator)),
    }


def _readings(hypothesis: SentenceHypothesis, past: History) -> list[Reading]:
    """Those that were taken while learning, and one of this very version."""
    with hypothesis.state.journal() as journal:
        readings = [one for one in history(journal) if one.version <= past.version]
    if readings and readings[-1].version < past.version:
        readings += filter(None, [measure(hypothesis.learner, 0)])
    readings = [one._replace(n=min(one.n, past.count)) for one in readings if one.tried]
    return readings + [one._replace(n=past.count) for one in readings[-1:] if one.n < past.count]


def _plainness(answer: Facts) -> tuple[int, int, int]:
    """The first drawing is to show a few substitutions, with direct evidence."""
    steps = answer.get("substitutions", [])
    return abs(len(steps) - 2), sum(len(step["chain"]) for step in steps), len(answer["tokens"])


def _notice(event: Facts) -> Facts:
    return {key: event[key] for key in ("version", "n", "percent_accepted", "merges")}


def _examples(explainer: Explainer[Any], found: list[Class]) -> list[Phrase]:
    """Sentences that were never fed if there are any, and otherwise some that were."""
    learner = explainer.learner
    made = [one for one in dict.fromkeys(_variations(explainer, found)) if one not in explainer.fed]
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
