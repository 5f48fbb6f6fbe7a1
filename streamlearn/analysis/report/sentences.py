"""The parts of the report that are about a sentence learner."""

from collections.abc import Iterator
from itertools import islice
from random import Random

from streamlearn.analysis.report import classes
from streamlearn.analysis.report.classes import Class
from streamlearn.analysis.report.history import History, tiles
from streamlearn.analysis.subject import Facts, Subject
from streamlearn.analysis.why import why
from streamlearn.grammar.export import plain
from streamlearn.grammar.table import Phrase, unmarked
from streamlearn.learners.sentences.near_misses import Reading, measure
from streamlearn.learners.templates.learner import OpenLearner
from streamlearn.store import gauge
from streamlearn.store.state import State
from streamlearn.store.versions import new_learner

DRAWN = 8
TRIES = 300
LONGEST = 14  # tokens in a drawn sentence, where there is a choice
QUICK = 30_000  # a table with more rules takes long to reduce, and too long to read


def sections(state: State, past: History) -> Facts:
    subject = Subject(state, past.version)
    learner = subject.learner
    if learner.caution:
        found = classes.of_words(subject) if learner.folded else []
        count, growth = len(found), _word_class_growth(subject)
    else:
        (found, count), growth = classes.of_graph(subject), learner.graph.growth()
    drawn = _examples(subject, found)
    if isinstance(learner, OpenLearner):
        templates = list(classes.of_templates(subject, learner))
        found, count = templates + found, count + len(templates)
    readings = _readings(subject, past)
    grammar = learner.grammar() if len(learner.rules().heads) <= QUICK else None
    unit = "words" if learner.caution else "phrases"
    return {
        "kind": "sentences",
        "separator": subject.separator,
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
                [(0, 0), *((subject.arrivals[number], size) for number, size in growth.items())],
                unit=unit,
            ),
            past.chart(
                "Over-generalisation",
                "Near misses accepted: two tokens swapped, or one put in.",
                [(one.n, one.percent) for one in readings],
                unit="%",
                sampled=True,
                level=gauge.LEVEL,
                empty="Logs are not measured."
                if state.settings.tokens == "log"
                else "There are too few sentences to measure it.",
            ),
        ],
        "classes": {
            "count": count,
            "unit": unit,
            "rows": [each.facts(subject) for each in found],
        },
        "drawings": sorted((why(subject, sentence) for sentence in drawn), key=_plainness),
        "grammar": grammar and list(plain.write(grammar, subject.separator)),
    }


def _readings(subject: Subject, past: History) -> list[Reading]:
    """Those that were taken while learning, and one of this very version."""
    with subject.state.journal() as journal:
        readings = [one for one in gauge.history(journal) if one.version <= past.version]
    if readings and readings[-1].version < past.version:
        readings += filter(None, [measure(subject.learner, 0)])
    readings = [one._replace(n=min(one.n, past.count)) for one in readings if one.tried]
    return readings + [one._replace(n=past.count) for one in readings[-1:] if one.n < past.count]


def _plainness(answer: Facts) -> tuple[int, int, int]:
    """The first drawing is to show a few substitutions, with direct evidence."""
    steps = answer.get("substitutions", [])
    return abs(len(steps) - 2), sum(len(step["chain"]) for step in steps), len(answer["tokens"])


def _notice(event: Facts) -> Facts:
    return {key: event[key] for key in ("version", "n", "percent_accepted", "merges")}


def _word_class_growth(subject: Subject) -> dict[int, int]:
    """Word classes are made afresh as the sample grows, so their past has to be learned again."""
    learner, sizes = new_learner(subject.state.settings), {}
    sentences, stop = subject.sentences(), subject.learner.folded
    while learner.distinct < stop:
        learner.add(islice(sentences, learner.distinct // 2 + 1))
        learner.fold()
        members = learner.word_classes().members().values()
        sizes[learner.distinct - 1] = max(map(len, members), default=0)
    return sizes


def _examples(subject: Subject, found: list[Class]) -> list[Phrase]:
    """Sentences that were never fed if there are any, and otherwise some that were."""
    learner = subject.learner
    made = [one for one in dict.fromkeys(_variations(subject, found)) if one not in subject.fed]
    made.sort(key=lambda sentence: len(sentence) > LONGEST)
    made = made[: 4 * DRAWN]
    verdicts = zip(made, subject.quick_verdicts(made), strict=True)
    unseen = [sentence for sentence, accepted in verdicts if accepted]
    fed = list(map(learner.sentence, range(0, learner.folded, learner.folded // DRAWN + 1)))
    if isinstance(learner, OpenLearner):  # its templates do most of the work
        return fed
    return unseen[:DRAWN] or fed


def _variations(subject: Subject, found: list[Class]) -> Iterator[Phrase]:
    """Input sentences, each with two phrases changed for others of their classes."""
    rng, learner = Random(0), subject.learner
    mates = {member.phrase: each.members for each in found for member in each.members}
    for _ in range(TRIES if learner.folded else 0):
        sentence = subject.padded(learner.sentence(rng.randrange(learner.folded)))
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
                mate = rng.choice(mates[sentence[start:stop]][: classes.MEMBERS])
                sentence = sentence[:start] + mate.phrase + sentence[stop:]
        if unmarked(sentence):
            yield unmarked(sentence)
