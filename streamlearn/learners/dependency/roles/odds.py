"""What to try first, judged by the rules so far. A good guess only saves questions. Compiled."""

from collections import defaultdict
from typing import Any

import cython

from streamlearn.learners.dependency.roles.rules import Role, Roles, Rule, head
from streamlearn.trees.walks import Shape

NO_ROLE = -1
OLD_RULES = 3  # that are tried on a subtree before it gets a new one
SLIM_CHANCE = 0.02

Counts = dict[Role, int]


@cython.final
@cython.cclass
class Odds:
    uses = cython.declare(dict, visibility="readonly")  # in how many slots each role stands
    sizes = cython.declare(dict, visibility="readonly")  # how many rules it has
    counts: Any  # of the roles that have a head or a word, or that fill a kind of slot

    def __init__(self) -> None:
        self.uses, self.sizes, self.counts = {}, {}, defaultdict(dict)

    def count(self, rule: Rule, change: int) -> None:
        role, shape = rule
        for table in (self.sizes, self.counts[head(shape)], self.counts[shape[0]]):
            _bump(table, role, change)
        before = NO_ROLE
        for place, filler in enumerate(shape[2:]):
            _bump(self.uses, filler, change)
            for kind in _kinds_of_slot(rule, place, before):
                _bump(self.counts[kind], filler, change)
            before = filler

    def ranked(
        self, roles: list[Role], rule: Rule, place: int, before: Role, shape: Shape, derived: Roles
    ) -> list[Role]:
        """The roles by the chance that they both fit a slot and hold a dependent of this shape."""
        near: dict[Role, int]
        middle: dict[Role, int]
        far: dict[Role, int]
        near, middle, far = [self.counts[kind] for kind in _kinds_of_slot(rule, place, before)]
        heads, words = self.counts[head(shape)], self.counts[shape[0]]
        scores = []
        for role in roles:
            same: cython.double = near.get(role, 0)
            like: cython.double = middle.get(role, 0)
            loose: cython.double = far.get(role, 0)
            uses: cython.double = self.uses.get(role, 0)
            score = same + 0.2 * like + 0.03 * loose + 0.001 * (uses + 1)
            scores.append(-score if role in derived else -score * self._chance(role, heads, words))
        return [roles[index] for index in sorted(range(len(roles)), key=scores.__getitem__)]

    def promising(
        self, rules: list[Rule], role: Role, shapes: list[Shape], below: tuple[Roles, ...]
    ) -> list[Rule]:
        """The few rules of a role that are likeliest to hold dependents of these shapes."""
        place: cython.Py_ssize_t
        rule: tuple[Any, ...]
        tables = [(self.counts[head(shape)], self.counts[shape[0]]) for shape in shapes]
        found = []
        for rule in rules:
            if rule[0] == role:
                chance: cython.double = 1.0
                for place in range(len(shapes)):
                    filler = rule[1][2 + place]
                    if filler not in below[place]:
                        chance *= self._chance(filler, tables[place][0], tables[place][1])
                        if chance < SLIM_CHANCE:
                            break
                else:
                    found.append((-chance, rule))
        return [rule for _, rule in sorted(found)[:OLD_RULES]]

    def heads(self, role: Role, word: str) -> bool:
        """Whether the word heads some rule of the role."""
        return role in self.counts[word]

    def usual(self, rule: Rule, place: int, role: Role) -> float:
        """How usual a role is in slots like this one."""
        before = rule[1][1 + place] if place else NO_ROLE
        near, middle, far = [self.counts[kind] for kind in _kinds_of_slot(rule, place, before)]
        return sum(
            [table.get(role, 0) / (1 + sum(table.values())) for table in (near, middle, far)]
        )

    def chances(self, roles: list[Role], shape: Shape) -> list[float]:
        """For each role, that it holds a subtree of this shape which its rules do not derive."""
        heads, words = self.counts[head(shape)], self.counts[shape[0]]
        return [self._chance(role, heads, words) for role in roles]

    @cython.cfunc
    def _chance(self, role: Role, heads: dict[Role, int], words: dict[Role, int]) -> cython.double:
        same_head: cython.double = heads.get(role, 0)
        same_word: cython.double = words.get(role, 0)
        size: cython.double = self.sizes.get(role, 0)
        return (
            0.4 * same_head / (same_head + 3)
            + 0.2 * same_word / (same_word + 10)
            + 0.01 * (size + 1) / (size + 30)
        )


def _kinds_of_slot(rule: Rule, place: int, before: Role) -> tuple[Any, Any, Any]:
    """From the narrowest to the widest."""
    role, shape = rule
    word, left, last = shape[0], place < shape[1], place == len(shape) - 3
    return (role, word, left, before, last), (word, left, before, last), (word, left)


def _bump(table: Counts, role: Role, change: int) -> None:
    if count := table.get(role, 0) + change:
        table[role] = count
    else:
        del table[role]
