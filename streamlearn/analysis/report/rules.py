"""A grammar as the page lists it."""

from collections.abc import Sequence
from itertools import islice

from streamlearn.grammar.cfg import Grammar
from streamlearn.grammar.export.plain import spellings
from streamlearn.wording import Facts

MOST = 50_000  # rules, or lines of text


def linked(grammar: Grammar) -> Facts:
    """The rules of each nonterminal. A number in a body is a place in `names`."""
    shown, rows = spellings(grammar), list[Facts]()
    for head, body in islice(grammar.rules(), MOST):
        rows += ({"bodies": []} for _ in range(head + 1 - len(rows)))
        rows[head]["bodies"].append([s if isinstance(s, int) else shown[s] for s in body])
    names = [shown[head] for head in range(len(grammar.nonterminals))]
    return {"names": names, "nonterminals": rows, "omitted": max(grammar.rule_count - MOST, 0)}


def in_blocks(lines: Sequence[str]) -> Facts:
    """A learner's own text. An indented line stays with the one above it."""
    blocks: list[list[str]] = []
    for line in lines[:MOST]:
        if blocks and not line[:1].strip():
            blocks[-1].append(line)
        else:
            blocks.append([line])
    return {"blocks": blocks, "omitted": max(len(lines) - MOST, 0)}
