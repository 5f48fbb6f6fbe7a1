"""Rules over numbered roles, and the roles that they give each subtree of a forest. Compiled.

The rules change thousands of times, and must then be held against every answer so far. So this is
their deterministic automaton, built as far as the forest uses it and brought up to date on demand.
A *state* is a set of roles. A *step* is a *head* (a word with so many dependents on each side) over
states. A subtree keeps its step until a dependent's state changes, and a step keeps its state until
a rule with its head comes or goes.
"""

from collections.abc import Iterable
from typing import Any

import cython

from streamlearn.compiled.vector import Done, Vector
from streamlearn.trees.forest import Forest, Node
from streamlearn.trees.walks import Shape

Role = int
Roles = frozenset[Role]
Rule = tuple[Role, Shape]  # the role derives the shape, whose dependents are roles
Head = tuple[str, int, int]

SENTENCE: Role = 0

# Its dependents are `count` links from `first`. `age` is that of the rules that gave its state.
Subtree: Any = cython.struct(
    first=cython.int,
    count=cython.int,
    head=cython.int,
    step=cython.int,
    state=cython.int,
    age=cython.int,
)
Link: Any = cython.struct(dependent=cython.int, state=cython.int)  # as when the step was looked up
Step: Any = cython.struct(state=cython.int, edits=cython.int)  # of its head, that it has taken in


def head(shape: Shape) -> Head:
    return shape[0], shape[1], len(shape) - 2


@cython.final
@cython.cclass
class RuleList:
    """Rules with one head. Their roles are kept in C too, where most are quickly ruled out."""

    rules: list[Rule]
    bits: Vector  # for each dependent of each rule: its role's

    def __init__(self) -> None:
        self.rules, self.bits = [], Vector(cython.sizeof(cython.ulonglong), 0)

    @cython.cfunc
    def append(self, rule: tuple[Any, ...]) -> Done:
        self.rules.append(rule)
        for role in rule[1][2:]:
            index: cython.int = self.bits.push()
            masks(self.bits)[index] = bit(role)

    @cython.cfunc
    def remove(self, rule: tuple[Any, ...]) -> Done:
        width: cython.Py_ssize_t = len(rule[1]) - 2
        place: cython.Py_ssize_t = self.rules.index(rule)
        index: cython.Py_ssize_t
        del self.rules[place]
        self.bits.count -= width
        for index in range(place * width, self.bits.count):
            masks(self.bits)[index] = masks(self.bits)[index + width]

    @cython.cfunc
    def candidates(self, start: cython.int, seen: Vector) -> list[Rule]:
        """Those from `start` on that may take dependents whose roles have these bits."""
        index: cython.Py_ssize_t
        place: cython.Py_ssize_t
        found = []
        for index in range(start, len(self.rules)):
            for place in range(seen.count):
                if not masks(self.bits)[index * seen.count + place] & masks(seen)[place]:
                    break
            else:
                found.append(self.rules[index])
        return found


@cython.final
@cython.cclass
class Rules:
    shapes: list[Shape]
    age: cython.int
    subtrees: Vector
    links: Vector
    stack: Vector
    steps: Vector
    step_numbers: dict[bytes, int]
    key: Vector  # scratch: a step's head and states
    head_numbers: dict[Head, int]
    head_rules: list[RuleList]
    head_edits: list[RuleList]  # all that have come or gone
    edit_counts: Vector
    states: list[Roles]
    state_numbers: dict[Roles, int]
    state_bits: Vector
    shared_bits: cython.bint  # whether there are so many roles that some have the same bit
    seen: Vector  # scratch: the bits of each dependent's state

    def __init__(self, forest: Forest) -> None:
        self.shapes, self.age = forest.shapes, 1
        self.subtrees, self.links = (
            Vector(cython.sizeof(Subtree), 0),
            Vector(cython.sizeof(Link), 0),
        )
        self.stack, self.steps = Vector(cython.sizeof(cython.int), 0), Vector(cython.sizeof(Step))
        self.key = Vector(cython.sizeof(cython.int))
        self.step_numbers = {}  # step 0 stands for none yet
        self.head_numbers, self.head_rules, self.head_edits = {}, [], []
        self.edit_counts = Vector(cython.sizeof(cython.int), 0)
        self.states, self.state_numbers = [frozenset()], {frozenset(): 0}
        self.state_bits = Vector(cython.sizeof(cython.ulonglong))
        self.seen = Vector(cython.sizeof(cython.ulonglong))

    def add(self, rule: Rule) -> None:
        own: RuleList = self.head_rules[self.edited(rule)]
        own.append(rule)

    def drop(self, rule: Rule) -> None:
        own: RuleList = self.head_rules[self.edited(rule)]
        own.remove(rule)

    def headed(self, shape: Shape) -> list[Rule]:
        """The rules with this shape's head, oldest first."""
        own: RuleList = self.head_rules[self.head_number(shape)]
        return own.rules

    def roles(self, node: Node) -> Roles:
        return self.states[self.state(node)]

    def below(self, node: Node) -> tuple[Roles, ...]:
        """The roles of each dependent."""
        self.state(node)
        return self.dependent_roles(self.subtree(node))

    def matching(self, node: Node, role: Role) -> list[Rule]:
        """The rules by which a role derives a subtree."""
        self.state(node)
        own = self.subtree(node)
        return [rule for rule in self.taking(self.head_rules[own.head], 0, own) if rule[0] == role]

    def fillers(self, node: Node, roles: Roles, place: int) -> Roles:
        """The roles that may stand for one dependent of a subtree, for it to have one of these."""
        below = self.below(node)
        return frozenset(
            [
                shape[2 + place]
                for role, shape in self.headed(self.shapes[node])
                if role in roles
                and takes(
                    shape, (*below[:place], frozenset([shape[2 + place]]), *below[place + 1 :])
                )
            ]
        )

    def members(self, role: Role, nodes: Iterable[Node]) -> list[Node]:
        return [node for node in nodes if role in self.states[self.state(node)]]

    def grouped(self, nodes: list[Node]) -> dict[Roles, list[Node]]:
        """The subtrees by their roles."""
        groups: dict[Roles, list[Node]] = {}
        for node in nodes:
            groups.setdefault(self.states[self.state(node)], []).append(node)
        return groups

    def needed(self, sentences: list[Node], worth: dict[Role, int]) -> set[Rule]:
        """Enough rules to derive those of the sentences that are derived. Where there is a choice,
        a rule that is needed anyway is taken, and else that whose roles are worth most."""
        index: cython.int
        needed: set[Rule] = set()
        chosen: dict[tuple[int, Role], Rule] = {}  # by step
        seen: set[tuple[Node, Role]] = set()
        todo = [(node, SENTENCE) for node in reversed(self.members(SENTENCE, sentences))]
        while todo:
            goal = todo.pop()
            if goal not in seen:
                seen.add(goal)
                own = self.subtree(goal[0])
                rule = chosen.get((own.step, goal[1]))
                if rule is None:
                    options = [
                        (each in needed, sum([worth[role] for role in each[1][2:]]), each)
                        for each in self.matching(*goal)
                    ]
                    rule = chosen[own.step, goal[1]] = max(options)[2]
                    needed.add(rule)
                for index in range(own.count):
                    todo.append((self.link(own.first + index).dependent, rule[1][2 + index]))
        return needed

    def errors(self, verdicts: dict[int, Any]) -> list[Node]:
        """The trees with a yes that are not derived, and those with a no that are.

        Keys beyond the forest are passed over.
        """
        node: cython.int
        self.grow()
        for node in range(self.subtrees.count):  # each comes after its dependents
            if self.subtree(node).age != self.age:
                self.update(node)
        accepting: bytes = bytes([SENTENCE in roles for roles in self.states])
        wrong = []
        for tree, member in verdicts.items():
            key: cython.longlong = tree
            if member is not None and key < self.subtrees.count:
                derived: cython.bint = accepting[self.subtree(key).state]
                if derived != (member is True):
                    wrong.append(tree)
        return wrong

    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def subtree(self, node: cython.int) -> cython.pointer[Subtree]:
        return cython.cast(cython.pointer[Subtree], self.subtrees.data) + node

    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def link(self, index: cython.int) -> cython.pointer[Link]:
        return cython.cast(cython.pointer[Link], self.links.data) + index

    @cython.cfunc
    def head_number(self, shape: tuple[Any, ...]) -> cython.int:
        key = shape[0], shape[1], len(shape) - 2
        number = self.head_numbers.get(key)
        if number is None:
            number = self.head_numbers[key] = len(self.head_rules)
            self.head_rules.append(RuleList())
            self.head_edits.append(RuleList())
            self.edit_counts.append(0)
        return number

    @cython.cfunc
    def edited(self, rule: Rule) -> cython.int:
        number: cython.int = self.head_number(rule[1])
        edits: RuleList = self.head_edits[number]
        edits.append(rule)
        self.edit_counts.ints()[number] += 1
        self.age += 1
        self.shared_bits |= max(rule[0], *rule[1][2:], 0) >= 64
        return number

    @cython.cfunc
    def grow(self) -> Done:
        """Take in the forest's new subtrees."""
        node: cython.int
        place: cython.int
        known: cython.int = self.subtrees.count
        self.subtrees.resize(len(self.shapes))
        for node in range(known, self.subtrees.count):
            shape: tuple[Any, ...] = self.shapes[node]
            own = self.subtree(node)
            own.first, own.count, own.head = (
                self.links.count,
                len(shape) - 2,
                self.head_number(shape),
            )
            self.links.resize(own.first + own.count)
            for place in range(own.count):
                self.link(own.first + place).dependent = shape[2 + place]

    @cython.cfunc
    def state(self, root: cython.int) -> cython.int:
        index: cython.int
        if root >= self.subtrees.count:
            self.grow()
        if not 0 <= root < self.subtrees.count:
            raise IndexError(root)
        stack = self.stack
        stack.count = 0
        if self.subtree(root).age != self.age:
            stack.append(root)
        while stack.count:
            waiting = stack.count
            node = stack.ints()[waiting - 1]
            own = self.subtree(node)
            for index in range(own.first, own.first + own.count):
                if self.subtree(self.link(index).dependent).age != self.age:
                    stack.append(self.link(index).dependent)
            if stack.count == waiting:
                stack.count -= 1
                self.update(node)
        return self.subtree(root).state

    @cython.cfunc
    def update(self, node: cython.int) -> Done:
        """Its dependents must be up to date."""
        index: cython.int
        own = self.subtree(node)
        for index in range(own.first, own.first + own.count):
            link = self.link(index)
            if link.state != self.subtree(link.dependent).state:
                link.state, own.step = self.subtree(link.dependent).state, 0
        if not own.step:
            own.step = self.step_number(own)
        step = cython.cast(cython.pointer[Step], self.steps.data) + own.step
        if step.edits != self.edit_counts.ints()[own.head]:
            if not step.edits or self.taking(self.head_edits[own.head], step.edits, own):
                step.state = self.state_number(self.taking(self.head_rules[own.head], 0, own))
            step.edits = self.edit_counts.ints()[own.head]
        own.state, own.age = step.state, self.age

    @cython.cfunc
    def step_number(self, own: cython.pointer[Subtree]) -> cython.int:
        place: cython.int
        self.key.resize(1 + own.count)
        self.key.ints()[0] = own.head
        for place in range(own.count):
            self.key.ints()[1 + place] = self.link(own.first + place).state
        key: bytes = self.key.data[: self.key.count * self.key.width]
        number: cython.int = self.step_numbers.setdefault(key, self.steps.count)
        if number == self.steps.count:
            self.steps.resize(number + 1)
        return number

    @cython.cfunc
    def taking(
        self, rules: RuleList, start: cython.int, own: cython.pointer[Subtree]
    ) -> list[Rule]:
        place: cython.int
        self.seen.resize(own.count)
        for place in range(own.count):
            masks(self.seen)[place] = masks(self.state_bits)[self.link(own.first + place).state]
        found = rules.candidates(start, self.seen)
        if found and self.shared_bits:
            below = self.dependent_roles(own)
            return [rule for rule in found if takes(rule[1], below)]
        return found

    @cython.cfunc
    def dependent_roles(self, own: cython.pointer[Subtree]) -> tuple[Roles, ...]:
        index: cython.int
        below = []
        for index in range(own.first, own.first + own.count):
            below.append(self.states[self.link(index).state])
        return tuple(below)

    @cython.cfunc
    def state_number(self, rules: list[Rule]) -> cython.int:
        if not rules:
            return 0
        roles = frozenset([rule[0] for rule in rules])
        number: cython.int = self.state_numbers.setdefault(roles, len(self.states))
        if number == len(self.states):
            self.states.append(roles)
            self.state_bits.resize(number + 1)
            for role in roles:
                masks(self.state_bits)[number] |= bit(role)
        return number


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def masks(vector: Vector) -> cython.pointer[cython.ulonglong]:
    return cython.cast(cython.pointer[cython.ulonglong], vector.data)


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def bit(role: cython.int) -> cython.ulonglong:
    one: cython.ulonglong = 1
    return one << (role & 63)


@cython.cfunc
@cython.inline
def takes(shape: tuple[Any, ...], below: tuple[Roles, ...]) -> cython.bint:
    place: cython.Py_ssize_t
    roles: frozenset[Role]
    for place in range(len(below)):
        roles = below[place]
        if shape[place + 2] not in roles:
            return False
    return True
