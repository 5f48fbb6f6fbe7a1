"""Remove left recursion, by the left-corner transform (Rosenkrantz and Lewis 1970).

X is a *left corner* of B if a body of B begins with it. Take a nonterminal A, and the others that
share a cycle of left corners with it. A phrase of A begins with a body of one of them, B, that
leaves the cycles, and goes on with what is left of an A once a B has been read. Call that A/B:

    A -> body A/B          A/X -> rest A/B, for each B -> X rest          A/A -> nothing

That takes about as many rules as the cycles have, for each A. But it also breaks every cycle
through A, so it is done for the best connected nonterminal first, and then only for what is left.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from streamlearn.grammar.cfg import Body, Grammar, Nonterminal
from streamlearn.grammar.export.common import ExportError

MOST_RULES = 3_000_000


def without_left_recursion(grammar: Grammar) -> Grammar:
    """The result has empty bodies. The grammar must have none, and no cycle of unit rules."""
    transform = _Transform(grammar)
    corners = {
        head: list(dict.fromkeys(body[0] for body in one.bodies if isinstance(body[0], int)))
        for head, one in enumerate(grammar.nonterminals)
    }
    due = list(_cycles(corners))
    while due:
        members = due.pop()
        uses = Counter(corner for head in members for corner in corners[head])
        chosen = max(members, key=lambda head: uses[head] * len(corners[head]))
        transform.rewrite(chosen, members)
        rest = set(members) - {chosen}
        due += _cycles({head: [c for c in corners[head] if c in rest] for head in sorted(rest)})
    return Grammar(tuple(transform.nonterminals)).reachable()


class _Transform:
    def __init__(self, grammar: Grammar) -> None:
        self.nonterminals = list(grammar.nonterminals)
        self._groups: dict[tuple[Body, ...], int] = {}
        self._added = 0

    def rewrite(self, chosen: int, members: Sequence[int]) -> None:
        original = self.nonterminals[chosen]
        after = {member: len(self.nonterminals) + at for at, member in enumerate(members)}
        self.nonterminals += [original] * len(members)  # their places are kept for them
        bodies: dict[int | None, list[Body]] = {None: [], **{member: [] for member in members}}
        for head in members:
            rests: dict[int | None, list[Body]] = {}
            for body in self.nonterminals[head].bodies:
                if isinstance(corner := body[0], int) and corner in after:
                    rests.setdefault(corner, []).append(body[1:])
                else:
                    rests.setdefault(None, []).append(body)
            for read, own in rests.items():
                name = self.nonterminals[head].name + (" start" if read is None else " more")
                bodies[read].append((*self._either(name, own), after[head]))
        bodies[chosen].append(())
        self._added += sum(map(len, bodies.values()))
        if self._added > MOST_RULES:
            raise ExportError(
                f"removing this grammar's left recursion takes more than {MOST_RULES:,} rules;"
                " the other formats need none removed"
            )
        for member, place in after.items():
            read_name = "" if member == chosen else " after " + self.nonterminals[member].name
            name = original.name + (read_name or " rest")
            self.nonterminals[place] = Nonterminal(name, tuple(bodies[member]))
        self.nonterminals[chosen] = original._replace(bodies=tuple(bodies[None]))

    def _either(self, name: str, bodies: list[Body]) -> Body:
        if len(bodies) == 1:
            return bodies[0]
        if (key := tuple(bodies)) not in self._groups:
            self._groups[key] = len(self.nonterminals)
            self.nonterminals.append(Nonterminal(name, key))
        return (self._groups[key],)


def _cycles(edges: Mapping[int, Sequence[int]]) -> Iterator[list[int]]:
    """The strongly connected components that have a cycle, by Kosaraju's algorithm."""
    backwards: dict[int, list[int]] = {node: [] for node in edges}
    for node, targets in edges.items():
        for target in targets:
            backwards[target].append(node)
    seen: set[int] = set()
    for node in reversed(_finishing_order(edges, edges, set())):
        members = _finishing_order(backwards, [node], seen)
        if len(members) > 1 or (members and node in edges[node]):
            yield sorted(members)


def _finishing_order(
    edges: Mapping[int, Sequence[int]], roots: Iterable[int], seen: set[int]
) -> list[int]:
    finished = []
    stack = [(-1, iter(roots))]
    while stack:
        for node in stack[-1][1]:
            if node not in seen:
                seen.add(node)
                stack.append((node, iter(edges[node])))
                break
        else:
            finished.append(stack.pop()[0])
    return finished[:-1]
