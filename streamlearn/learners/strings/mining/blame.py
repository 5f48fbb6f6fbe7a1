"""Which entry is to blame for a refused sample, of those that are left when it is cut down.

If the top rule's own home refuses the phrase too, its fillers clash. If not, either an entry below
was a misreading, or the top one does not always fit: a rule is judged at home. Examples that
needed the entry are then explained anew, by a rule for that place.
"""

from collections import Counter
from collections.abc import Callable, Iterator

from streamlearn.learners.strings.mining.fill import Filler
from streamlearn.learners.strings.mining.kinship import Likeness
from streamlearn.learners.strings.mining.order import Precedence, order, rival
from streamlearn.learners.strings.mining.reader import Reader
from streamlearn.learners.strings.mining.samples import Tree
from streamlearn.learners.strings.mining.table import Entry, Rule, Slot, Table
from streamlearn.learners.strings.mining.teacher import Dialogue, Teacher

MOST_SPARINGS = 8  # of one entry, at the cost of others below it


class Blamer:
    def __init__(
        self, table: Table, teacher: Teacher, filler: Filler, needed: Callable[[], list[str]]
    ) -> None:
        self._table, self._teacher, self._filler, self._needed = table, teacher, filler, needed
        self._spared: Counter[Entry] = Counter()

    def ban(self, tree: Tree) -> Dialogue[bool]:
        table, owners = self._table, self._table.owners()
        nodes = [node for _, node in tree.nodes() if node.rule in node.slot.row]
        # The answers may only be incomplete: test what was guessed about these slots and rules.
        cells = [(node.slot, one.rule) for node in nodes for _, one in node.nodes()]
        if not nodes or (yield from self._filler.verify(dict.fromkeys(cells))):
            return bool(nodes)
        children = [child for child in tree.children if isinstance(child, Tree) and child in nodes]
        at_home = table.spell(tree.rule.context.around(*tree.phrase()))
        if children and (yield from self._teacher.refuses(at_home)):
            culprit = yield from self._worst_sibling(tree, children)
        else:
            culprit = self._misreading(tree, owners) or self._cheapest(nodes)
        is_plain = culprit is tree and not any(one.rule.ends for one in _at_ends(tree))
        culprit.slot.ban(culprit.rule, final=is_plain or not culprit.rule.ends)
        if culprit is tree:
            yield from self._ban_alike(tree, is_plain)
        # What was needless while the entry stood may be needed now.
        owner = owners[culprit.slot]
        for slot in culprit.rule.ends:
            if slot.fits.get(owner, False) is None:
                del slot.fits[owner]
        order(table)
        return True

    def _misreading(self, tree: Tree, owners: dict[Slot, Rule]) -> Tree | None:
        """An entry at an end whose own text is derived without it, and so was never proved."""
        table, precedence = self._table, Precedence(self._table)
        nodes = [
            node
            for _, node in tree.nodes()
            if node.rule in node.slot.row and node.slot in owners[node.slot].ends
        ]

        def excess(node: Tree) -> tuple[int, ...]:
            return precedence.excess(owners[node.slot], node.rule)

        # An open rule that the top slot refuses has come to its edge, hidden under another.
        hidden = [
            node
            for node in _at_ends(tree)
            if node.rule.ends and node.rule in node.slot.row and node.rule not in node.slot.needed
            if tree.slot.fits.get(node.rule) is False
        ]
        if hidden:
            return hidden[0]
        rivalled = [node for node in nodes if rival(owners[node.slot], node.slot, node.rule)]
        if rivalled and excess(worst := max(rivalled, key=excess)) >= (0, 0):
            return worst
        for node in reversed(nodes):
            if (
                node.rule.ends
                and node not in rivalled
                and node.rule not in node.slot.needed
                and node is not tree
                and Reader(table, [node[:2]]).derives(table.spell(node.sentence()))
            ):
                return node
        return None

    def _loss(self, node: Tree, derived: list[str]) -> int:
        """How many of the texts rest on its entry."""
        reader = Reader(self._table, [node[:2]])
        return sum(not reader.derives(text) for text in derived)

    def _cheapest(self, nodes: list[Tree]) -> Tree:
        """The top one, unless many examples need it and hardly any needs one below. That is then
        a rarity with a condition of its own, such as a flag that has to come first."""
        top, derived = nodes[0], list(filter(self._table.derives, self._needed()))
        below = [node for node in nodes[1:] if len(node.slot.row) > 1]
        for node in below:
            if node.slot.is_rarity(node.rule) and top.slot.refuses(node.rule):
                return node
        if (
            below
            and self._spared[top[:2]] < MOST_SPARINGS
            and (loss := self._loss(top, derived)) > 2
        ):
            least, at = min((self._loss(node, derived), -at) for at, node in enumerate(below))
            if loss > 2 * least + 2:
                self._spared[top[:2]] += 1
                return below[-at]
        return top

    def _worst_sibling(self, tree: Tree, children: list[Tree]) -> Dialogue[Tree]:
        """Of fillers that are each right but not together, blame the one that fails with most
        others. Within it, ban the entry that the fewest needed texts rest on."""
        table = self._table
        cases = []
        for child in children:
            for other in children:
                fillers = [one for one in other.slot.row if one is not other.rule and one.body]
                for filler in fillers[-3:] if other is not child else ():
                    phrase = tree.rule.filled(
                        {child.slot: child.phrase(), other.slot: filler.witness}
                    )
                    cases.append((child.slot, table.spell(tree.rule.context.around(*phrase))))
        answers = yield from self._teacher.ask(text for _, text in cases)
        failures = Counter(
            slot for (slot, _), answer in zip(cases, answers, strict=True) if answer is False
        )
        most = max(failures[child.slot] for child in children)
        suspects = [
            node for child in children if failures[child.slot] == most for _, node in child.nodes()
        ]
        derived = [text for text in self._needed() if table.derives(text)]

        def loss(node: Tree) -> tuple[bool, int]:
            return len(node.slot.row) == 1, self._loss(node, derived)

        return min(reversed(suspects), key=loss) if suspects[1:] else suspects[0]

    def _ban_alike(self, tree: Tree, is_plain: bool) -> Dialogue[None]:
        """Try the refused phrase in like slots, and its ends in like rules."""
        table, like = self._table, Likeness(self._table).of
        slot, rule, _ = tree
        cases = [(one, rule, tree.phrase()) for one in table.hosts(rule) if like[one] == like[slot]]
        for twin in slot.row:
            if like[twin] == like[rule] and twin is not rule:
                ends = ((twin.left, tree.children[0]), (twin.right, tree.children[-1]))
                fillers = {
                    end: child.phrase()
                    for end, child in ends
                    if end and isinstance(child, Tree) and child.rule in end.row
                }
                cases += [(slot, twin, twin.filled(fillers))] if fillers else []
        answers = yield from self._teacher.ask(
            table.spell(host.context.around(*phrase)) for host, _, phrase in cases
        )
        for (host, twin, _), answer in zip(cases, answers, strict=True):
            if answer is False:
                host.ban(twin, final=is_plain)


def _at_ends(tree: Tree) -> Iterator[Tree]:
    """What lies below it with no literal around, the highest first."""
    due = [tree]
    for node in due:
        ends = [
            one for one in node.children if isinstance(one, Tree) and one.slot in node.rule.ends
        ]
        due += ends
        yield from ends
