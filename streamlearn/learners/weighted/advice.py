"""When the weighted learner is the wrong tool, and what to say then."""

from streamlearn.learners.weighted.estimate import Estimate
from streamlearn.learners.weighted.slips import LOOSE

FREE = 20  # percent of lines with a rule of their own, in a sample of at least
SOME = 100  # lines
NOTICE = 250  # lines before a stream is told so, as its grammar may yet shrink
UNSETTLED, MANY = 5, 1000  # the same, for a grammar that a large sample has not settled


def lone_percent(estimate: Estimate) -> int:
    return 100 * estimate.lone // max(estimate.lines, 1)


def is_free_text(estimate: Estimate) -> bool:
    """Whether the grammar is mostly a list, and says less than pairs of neighbours do."""
    return estimate.beaten and estimate.lines >= SOME and lone_percent(estimate) >= FREE


def warning(estimate: Estimate) -> list[str]:
    """In lines. There are none if nothing is amiss."""
    share = lone_percent(estimate)
    unsettled = estimate.lines >= MANY and share >= UNSETTLED
    found = f"{share}% of the sentences need a rule of their own, and about as many new ones fail"
    if is_free_text(estimate) or (unsettled and estimate.beaten):
        return [
            "--weighted has found no small grammar, which is usual for free text",
            found,
            "pairs of neighbouring words describe this input better: try --caution 3,"
            " or `streamlearn tune FILE`",
        ]
    if unsettled:
        return [
            "--weighted cannot tell the slips in this input from its rare sentences",
            found,
            "it may accept wrong ones too; `streamlearn tune FILE` compares it with --caution",
        ]
    if estimate.lines >= NOTICE and estimate.looseness >= LOOSE:
        return [
            f"the grammar accepts {estimate.looseness}% of near misses, which have two neighbours"
            " swapped or a word inserted",
            "some languages do; if yours does not, the input is too noisy or too small",
        ]
    return []
