"""Drop the rules that later ones have made needless.

A residue with two new things in it gives a rule such as `f(x) y`, which the rules for `f(x)` and
for `x y` come to derive. Left in, it would cost queries in every new slot, and attract misreadings.
"""

from collections.abc import Iterator, Sequence

from streamlearn.learners.strings.mining.lexemes import Literal
from streamlearn.learners.strings.mining.order import order
from streamlearn.learners.strings.mining.reader import Reader
from streamlearn.learners.strings.mining.table import Phrase, Rule, Table


def prune(table: Table, needed: Sequence[str], born: Sequence[Rule] | None = None) -> None:
    """With `born`, look only at the rules that those new ones may be a part of."""
    for rule in table.rules[1:]:
        if born is not None and not any(_is_part(new, rule) for new in born):
            continue
        if rule.leaf and rule.is_text:
            continue
        hosts = table.hosts(rule)
        if not hosts or any(len(slot.row) == 1 for slot in hosts):
            continue
        reader = Reader(table, [(slot, rule) for slot in hosts])
        places = {tuple(slot.row): slot for slot in hosts}.values()
        texts = (
            table.spell(slot.context.around(*one)) for one in _phrases(rule) for slot in places
        )
        if all(map(reader.derives, texts)) and all(
            reader.derives(text) or not table.derives(text) for text in needed
        ):
            for slot in hosts:
                slot.fits[rule] = None
            order(table)


def _is_part(new: Rule, old: Rule) -> bool:
    if new is old or (old.leaf and not new.leaf):
        return False
    return all(symbol in old.body for symbol in new.body if isinstance(symbol, Literal))


def _phrases(rule: Rule) -> Iterator[Phrase]:
    yield (rule.leaf.hardest(),) if rule.leaf else rule.witness
    yield from ((unit,) for unit in rule.leaf.alone) if rule.leaf else ()
    for slot in rule.slots:
        yield from (rule.filled({slot: one.witness}) for one in slot.row if not one.ends)
