"""For Graphviz: a box of rules for each nonterminal, with an arrow to each one that it uses."""

import textwrap
from collections.abc import Iterator

from streamlearn.grammar.cfg import Grammar
from streamlearn.grammar.export.common import WIDTH, with_leading_bars
from streamlearn.grammar.export.plain import spellings

# Graphviz can't lay out a box of any size, so a long one goes on in further boxes.
BOX_LINES = 60


def write(grammar: Grammar) -> Iterator[str]:
    spell = spellings(grammar).__getitem__
    wrap = textwrap.TextWrapper(WIDTH, subsequent_indent=" " * 8).wrap
    yield "digraph grammar {"
    yield "  rankdir=LR"
    yield '  node [shape=box, style=rounded, fontname="monospace"]'
    for head, nonterminal in enumerate(grammar.nonterminals):
        alternatives = [" ".join(map(spell, body)) for body in nonterminal.bodies]
        lines = [
            part
            for line in with_leading_bars(f"{spell(head)} ->", alternatives)
            for part in (wrap(line) if len(line) > WIDTH else [line])
        ]
        node = f"n{head}"
        for first in range(0, len(lines), BOX_LINES):
            if first:
                yield f"  {node} -> n{head}_{first} [style=dotted, arrowhead=none]"
                node = f"n{head}_{first}"
            label = " +\n    ".join(map(_label_line, lines[first : first + BOX_LINES]))
            yield from f"  {node} [label={label}]".split("\n")
        used = {s for body in nonterminal.bodies for s in body if isinstance(s, int)}
        for child in sorted(used):
            yield f"  n{head} -> n{child}"
    yield "}"


def _label_line(line: str) -> str:
    # A label reads backslash sequences and HTML entities.
    return '"' + line.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") + '\\l"'
