"""The parts of the report that are about the weighted learner."""

from itertools import islice
from random import Random

from streamlearn.analysis.report.history import History, tiles
from streamlearn.grammar.generate import at_random
from streamlearn.learners.weighted.hypothesis import WeightedHypothesis
from streamlearn.wording import Facts

DRAWN = 8
LONGEST = 14  # tokens in a drawn sentence, where there is a choice


def sections(hypothesis: WeightedHypothesis, past: History) -> Facts:
    language = hypothesis.language
    longest = max(LONGEST, language.rules.lengths().get(0, 0))
    drawn = islice(at_random(language.rules, Random(0), longest), DRAWN)
    reviews = [event for event in past.changes if "slips" in event]

    def chart(title: str, note: str, field: str, unit: str) -> Facts:
        points = [(0, 0), *((event["n"], event[field]) for event in reviews)]
        return past.chart(title, note, points, unit=unit)

    return {
        "tiles": tiles(
            **past.counts("sentences"),
            rules=language.phrase_rules,
            slips=len(language.estimate.slips),
        ),
        "charts": [
            past.versions("Each version mends a mistake, or is a review."),
            past.accepted(),
            chart("Size", "Rules at each review, without those for words.", "rules", "rules"),
            chart("Set aside", "Lines that each review took for slips.", "slips", "lines"),
        ],
        "drawings": list(map(hypothesis.why, drawn)),
        "grammar": hypothesis.show()[1:],
    }
