"""Relations as the first guess at roles: a word with its dependents' relations is a rule.

Nothing is asked here. The audit tests the guesses, and a wrong one is treated like any wrong rule.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence

from streamlearn.learners.dependency.roles.rules import SENTENCE, Role
from streamlearn.learners.dependency.roles.theory import Theory
from streamlearn.trees.forest import HOLE, Node
from streamlearn.trees.tree import Example
from streamlearn.trees.walks import bottom_up, dependents

SEARCHED = 200  # sentences, for a stricter context, once every role has one


def guess(theory: Theory, examples: Sequence[Example]) -> None:
    beliefs, first = theory.beliefs, len(theory.beliefs.contexts)
    for example in sorted(examples, key=lambda example: len(example.tree.words)):
        _read_off(theory, example)
    if first < len(beliefs.contexts):
        anchor(theory, range(first, len(beliefs.contexts)))


def _read_off(theory: Theory, example: Example) -> None:
    beliefs, forest, (words, heads) = theory.beliefs, theory.forest, example.tree
    below = dependents(heads)
    nodes, roles = [0] * len(below), list[Role | None]([None] * len(below))
    contexts = {node: context for context, node in forest.splits(forest.add(example.tree))}
    for word in bottom_up(below):
        own, relation = below[word], example.relations[word - 1]
        head = words[word - 1], sum(each < word for each in own)
        proof = [nodes[each] for each in own]
        node = nodes[word] = forest.node((*head, *proof))
        if not heads[word - 1]:
            roles[word] = SENTENCE
        elif relation:
            beliefs.relations.setdefault(node, relation)
            if relation not in beliefs.guessed:
                beliefs.guessed[relation] = theory.found(contexts[node], node, relation)
            roles[word] = beliefs.guessed[relation]
        role, body = roles[word], [roles[each] for each in own]
        if role is not None and None not in body and not theory.banned((role, (*head, *body))):
            theory.add((role, (*head, *body)), proof)


def anchor(theory: Theory, roles: Collection[Role]) -> list[Role]:
    """Give each role the context in the sample that takes the fewest others, and the witness that
    has the fewest. Returns those for which the sample has no place."""
    beliefs, forest, rules = theory.beliefs, theory.forest, theory.rules
    wanted, best, searched = set(roles), dict[Role, int](), 0
    for sentence in sorted(beliefs.sentences, key=forest.sizes.__getitem__):
        searched += len(best) == len(wanted)
        if searched > SEARCHED:
            break
        todo = [(HOLE, sentence, frozenset([SENTENCE]))]
        for context, node, taken in todo:
            for role in wanted & taken & rules.roles(node):
                if len(taken) < best.get(role, len(taken) + 1):
                    best[role], beliefs.contexts[role] = len(taken), context
            for place, dependent in enumerate(forest.shapes[node][2:]):
                inner = forest.inside(context, forest.shapes[node], place)
                todo.append((inner, dependent, rules.fillers(node, taken, place)))

    def laxity(row: Node) -> tuple[int, int]:
        return len(rules.roles(row)), forest.sizes[row]

    for role in best:
        beliefs.witnesses[role] = (min(rules.members(role, beliefs.rows), key=laxity),)
    return [role for role in roles if role not in best]
