"""Take back what a refused sample rests on.

First go down to the lowest subtree that is refused in its own slot, and put the witness back in
every part that the refusal does not need. What is left names the fault: white space, a word, or
entries, which blame.py sees to.
"""

import copy
import re
from collections.abc import Callable, Sequence

from streamlearn.grammar.lexical import WORD, side
from streamlearn.learners.strings.mining.blame import Blamer
from streamlearn.learners.strings.mining.fill import Filler
from streamlearn.learners.strings.mining.lexemes import Gap, Leaf, Literal
from streamlearn.learners.strings.mining.numbers import Range
from streamlearn.learners.strings.mining.order import order
from streamlearn.learners.strings.mining.samples import Path, Tree
from streamlearn.learners.strings.mining.table import Context, Phrase, Rule, Table
from streamlearn.learners.strings.mining.teacher import Dialogue, Teacher

KEYWORD = re.compile(r"[^\W\d]\w+")


class Repairer:
    def __init__(
        self, table: Table, teacher: Teacher, filler: Filler, needed: Callable[[], list[str]]
    ) -> None:
        self._table, self._teacher = table, teacher
        self._blamer = Blamer(table, teacher, filler, needed)
        self._needed = needed  # gives texts that a repair should rather not lose

    def _refuses(self, phrase: Phrase) -> Dialogue[bool]:
        return self._teacher.refuses(self._table.spell(phrase))

    def repair(self, tree: Tree) -> Dialogue[bool]:
        """False if no grammar could rule the sample out, as when two names clash."""
        if (yield from self._refuses(tree.plain().sentence())):
            tree = tree.plain()
        tree = yield from self._smallest(tree)
        texts = [(path, node, node.rule.body[path[-1]], text) for path, node, text in tree.texts()]
        for path, node, symbol, text in texts:
            if isinstance(symbol, Gap):
                self._mend_gap(tree, path, symbol, text)
                return True
            if isinstance(symbol, Literal):
                body = [
                    one._replace(any_case=False) if one is symbol else one for one in node.rule.body
                ]
                node.rule.set_body(body)
                self._table.changed()
                return True
        if len(texts) > 1 or any(isinstance(symbol, Range) for _, _, symbol, _ in texts):
            return False
        for path, _, leaf, text in texts:
            assert isinstance(leaf, Leaf)
            if (yield from self._mend_leaf(tree, path, leaf, text)):
                self._table.changed()
                return True
            tree = yield from self._lowest(tree)
        return (yield from self._blamer.ban(tree))

    def _lowest(self, tree: Tree) -> Dialogue[Tree]:
        while True:
            children = [child for child in tree.children if isinstance(child, Tree)]
            for child in sorted(children, key=lambda one: -len(one.phrase())):
                if (yield from self._refuses(child.sentence())):
                    tree = child
                    break
            else:
                return tree

    def _smallest(self, tree: Tree) -> Dialogue[Tree]:
        tree = yield from self._lowest(tree)
        due: list[Path] = [()]
        while due:
            path = due.pop()
            node = dict(tree.nodes())[path]
            for at, child in enumerate(node.children):
                if child is None:
                    continue
                smaller = tree.replaced((*path, at), None)
                if (yield from self._refuses(smaller.sentence())):
                    tree = smaller
                elif isinstance(child, Tree):
                    # A node in between may only be passing on what its own child does.
                    for inner in child.children:
                        if isinstance(inner, Tree) and inner.rule in child.slot.row:
                            smaller = tree.replaced((*path, at), inner._replace(slot=child.slot))
                            if (yield from self._refuses(smaller.sentence())):
                                return (yield from self._smallest(smaller))
                    due.append((*path, at))
        lower = yield from self._lowest(tree)
        return tree if lower is tree else (yield from self._smallest(lower))

    def _mend_gap(self, tree: Tree, path: Path, gap: Gap, text: str) -> None:
        table = self._table
        if text:
            gap.characters = " " + "".join(
                one for one in gap.characters[1:] if one not in text.replace("\n", "\n\r")
            )
            table.changed()
            return
        # Either two tokens have fused, as in `--`, or this rule wants white space here.
        before, _, after = table.spell(tree.replaced(path, "\0").sentence()).partition("\0")
        seam = side(before[-1:]), side(after[:1])
        derived = [one for one in self._needed() if table.derives(one)]
        table.seams.append(seam)
        table.changed()
        if "" in seam or not all(map(table.derives, derived)) or WORD in seam:
            table.seams.pop()
            gap.required = True
            table.changed()
            if not all(map(table.derives, derived)):
                # Examples do without it, so it is a neighbour that can't touch, as 1 in `1.x`.
                children = dict(tree.nodes())[path[:-1]].children
                beside = children[max(path[-1] - 1, 0) : path[-1] + 2]
                if filler := next((one for one in beside if isinstance(one, Tree)), None):
                    gap.required = False
                    filler.slot.ban(filler.rule)
                    order(table)

    def _mend_leaf(self, tree: Tree, path: Path, leaf: Leaf, word: str) -> Dialogue[bool]:
        """False if the leaf is right at home, so that an entry is to blame."""
        rule = dict(tree.nodes())[path[:-1]].rule
        known = sorted({unit for units in leaf.places for unit in units}, key=len, reverse=True)
        units = re.findall(
            "|".join([*map(re.escape, filter(lambda u: u[1:], known)), "."]), word, re.S
        )
        for at in reversed(range(len(units))):
            fewer = "".join(units[:at] + units[at + 1 :])
            if leaf.matches(fewer) and (
                yield from self._refuses(tree.replaced(path, fewer).sentence())
            ):
                del units[at]
        word, plain = "".join(units), leaf.fresh(0)
        odd = []  # the units that the refusal needs
        for at in range(len(units)):
            other = "".join([*units[:at], plain[-1 if at else 0], *units[at + 1 :]])
            if other != word and not (
                yield from self._refuses(tree.replaced(path, other).sentence())
            ):
                odd.append(at)
        if KEYWORD.fullmatch(word) and len(odd) > 1 and not leaf.is_text:
            any_case = any(one.any_case for one in self._table.keywords.values())
            leaf.reserved.append(
                self._table.keywords.setdefault(word.lower(), Literal(word, any_case))
            )
            if not leaf.reserved[-1].any_case:
                leaf.reserved.append(Literal(word))
            leaf.changed()
            return True
        if not (yield from self._refuses(rule.context.around(word))):
            slot = dict(tree.nodes())[path[:-1]].slot
            if not (yield from self._refuses(slot.context.around(word))):
                return False
            # The leaf is right at home, so this slot gets a copy of its own to narrow.
            slot.ban(rule)
            rule = Rule([leaf := copy.deepcopy(leaf)], slot)
            self._table.rules.append(rule)
            slot.admit(rule)
            order(self._table)
        return (yield from self._narrow(rule.context, leaf, units, odd))

    def _narrow(
        self, home: Context, leaf: Leaf, units: list[str], odd: list[int]
    ) -> Dialogue[bool]:
        """Take from the leaf just enough to rule out the word: a length, or a unit."""
        plain = leaf.fresh(0)
        if not odd:
            if too_long := len(units) > leaf.least and not leaf.is_text:
                leaf.most = len(units) - 1
                leaf.changed()
            return too_long
        at = next((at for at in odd if not units[at].isalnum()), odd[0])
        unit = units[at]
        if len(odd) > 1 or (yield from self._refuses(home.around(plain + unit + plain[-1]))):
            places: Sequence[list[str]] = leaf.places
        elif len(units) == 1:
            ends = [(leaf.first, unit + plain[-1]), (leaf.last, plain + unit)]
            places = [leaf.alone]
            for place, text in ends:
                if (yield from self._refuses(home.around(text))):
                    places = [*places, place]
        else:
            places = [leaf.first if at == 0 else leaf.last if at == len(units) - 1 else leaf.middle]
        places = [place for place in places if unit in place and len(place) > 1]
        for place in places:
            place.remove(unit)
        leaf.refuted.append(unit)
        leaf.changed()
        return bool(places)
