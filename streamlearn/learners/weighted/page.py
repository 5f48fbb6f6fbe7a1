"""The page that `show` prints: rules with their counts, word classes, and the lines set aside."""

from collections.abc import Iterator, Sequence
from itertools import islice

from streamlearn.grammar.cfg import Nonterminal
from streamlearn.grammar.export.common import WIDTH, printable, rows
from streamlearn.grammar.table import Phrase
from streamlearn.learners.weighted import advice
from streamlearn.learners.weighted.explainer import Explainer
from streamlearn.learners.weighted.naming import is_word
from streamlearn.wording import Facts, counted

WORD_ROWS = 2  # for one nonterminal's words, unless the page is to be whole
LINES = 30  # of each kind that is accepted only as itself
MENDED = 1000  # slips for which a repair is looked for


def page(title: str, explainer: Explainer, whole: bool) -> list[str]:
    language, estimate = explainer.language, explainer.language.estimate
    if not estimate.rules and not language.literals:
        return [f"# {title}: the empty language"]
    own = language.rules.nonterminals
    classes = [head for head, one in enumerate(own) if head and all(map(is_word, one.bodies))]
    words = len(estimate.words)
    lines = [f"# {title}: {counted(language.phrase_rules, 'rule')} over {counted(words, 'word')}"]
    lines += [f"# Warning: {line}" for line in advice.warning(estimate)[:1]]
    lines += [f"#   {line}" for line in advice.warning(estimate)[1:]]
    margin = len(f"{max((sum(one.counts) for one in own), default=0):,}")
    writer = _Writer(explainer, margin, whole)
    if own:
        lines.append("# On the left is how often each rule was used.")
    if language.is_wrapped():
        lines.append(f"# S is a {explainer.spellings[0]}, or one of the lines listed at the end.")
    for head in sorted(set(range(len(own))) - set(classes)):
        lines += ["", *writer.rules(head, own[head])]
    if classes:
        lines += ["", "# Word classes, the commonest word first."]
    for head in classes:
        lines += writer.rules(head, own[head])
    for heading, sentences in (
        ("Set aside as likely slips", [sentence for sentence, _ in estimate.slips]),
        ("Too long to learn from", estimate.long),
        ("Failed since the last review", language.pending),
    ):
        if sentences:
            lines += ["", f"# {heading}, and accepted only as they are: {len(sentences):,}"]
            lines += writer.literals(sentences, mend=heading.startswith("Set"))
    return lines


def summary(explainer: Explainer) -> Facts:
    """What `show --json` has beside the grammar."""
    language, join = explainer.language, explainer.separator.join
    slips = [
        {
            "sentence": join(sentence),
            "count": count,
            "perhaps": explainer.meant(sentence) if number < MENDED else None,
        }
        for number, (sentence, count) in enumerate(language.estimate.slips)
    ]
    return {
        "phrase_rules": language.phrase_rules,
        "slips": slips,
        "awaiting_review": list(map(join, language.pending)),
        "warning": "\n".join(advice.warning(language.estimate)) or None,
    }


class _Writer:
    def __init__(self, explainer: Explainer, margin: int, whole: bool) -> None:
        self._explainer, self._margin, self._whole = explainer, margin, whole

    def rules(self, head: int, one: Nonterminal) -> Iterator[str]:
        spell = self._explainer.spellings.__getitem__
        bodies = list(zip(one.bodies, one.counts, strict=True))
        entries = [
            (f"{n:,}", " ".join(map(spell, body))) for body, n in bodies if not is_word(body)
        ]
        arrow = f"{spell(head)} ->"
        if words := [spell(body[0]) for body, _ in bodies if is_word(body)]:
            total = sum(count for body, count in bodies if is_word(body))
            first, *rest = self._word_rows(words, self._margin + len(arrow) + 3)
            entries += [(f"{total:,}", first), *(("", row) for row in rest)]
        for number, (count, text) in enumerate(entries):
            yield f"{count:>{self._margin}}  {'|'.rjust(len(arrow)) if number else arrow} {text}"

    def _word_rows(self, words: list[str], indent: int) -> list[str]:
        found = list(rows(words, min(indent, WIDTH // 2)))
        if self._whole or len(found) <= WORD_ROWS:
            return found
        # The last row keeps room for the count of the rest.
        found = list(islice(rows(words, min(indent, WIDTH // 2) + 14), WORD_ROWS))
        left = len(words) - sum(row.count(" | ") + 1 for row in found)
        return [*found[:-1], f"{found[-1]}  # {left:,} more"]

    def literals(self, sentences: Sequence[Phrase], mend: bool) -> Iterator[str]:
        explainer, most = self._explainer, len(sentences) if self._whole else LINES
        for number, sentence in enumerate(islice(sentences, most)):
            count = explainer.language.literals[sentence]
            meant = explainer.meant(sentence) if mend and number < MENDED else None
            text = explainer.separator.join(sentence) + (
                f'    # perhaps "{meant}"' if meant else ""
            )
            yield printable(f"{count:>{self._margin},}  {text}")
        if len(sentences) > most:
            yield f"# and {len(sentences) - most:,} more, which `show --raw` lists"
