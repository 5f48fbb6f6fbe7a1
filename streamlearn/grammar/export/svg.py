"""Railroad diagrams, for a notebook: each way along a nonterminal's lines is one of its rules."""

from html import escape
from unicodedata import combining, east_asian_width

from streamlearn.grammar.cfg import Body, Grammar, Symbol
from streamlearn.grammar.export.plain import size, spellings
from streamlearn.wording import abridged

MOST_NONTERMINALS, MOST_RULES, MOST_SYMBOLS = 30, 12, 30  # a picture of more is of no use
LETTER, ROW, GAP = 8, 30, 16  # in pixels


def draw(grammar: Grammar) -> str:
    spelled = spellings(grammar)
    shapes, top, widest = [_text(GAP, ROW // 2, size(grammar))], ROW, 40 * LETTER
    for head, nonterminal in enumerate(grammar.nonterminals[:MOST_NONTERMINALS]):
        shapes.append(_text(GAP, top + ROW // 2, abridged(spelled[head]), 'font-weight="bold"'))
        first, shown = top + ROW + ROW // 2, nonterminal.bodies[:MOST_RULES]
        rows = [_row(body, spelled, first + at * ROW) for at, body in enumerate(shown)]
        right, last = max([end for _, end in rows], default=2 * GAP), first + (len(rows) - 1) * ROW
        lines = f"M{GAP} {first}H{right + GAP}M{2 * GAP} {first}V{last}M{right} {first}V{last}"
        lines += "".join([f"M{2 * GAP} {y}H{right}" for y in range(first + ROW, last + 1, ROW)])
        shapes += [f'<path d="{lines}" fill="none" stroke="#555"/>', *(row for row, _ in rows)]
        top, widest = last + ROW // 2, max(widest, right + 2 * GAP)
        if more := len(nonterminal.bodies) - len(shown):
            shapes.append(_text(3 * GAP, top + ROW // 2, f"and {more:,} more"))
            top += ROW
    if (more := len(grammar.nonterminals) - MOST_NONTERMINALS) > 0:
        shapes.append(_text(GAP, top + ROW // 2, f"and {more:,} more; print it to see all"))
        top += ROW
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{widest}" height="{top + GAP}"'
        ' font-family="monospace" font-size="13"><rect width="100%" height="100%" fill="white"/>'
        f"{''.join(shapes)}</svg>"
    )


def _row(body: Body, spelled: dict[Symbol, str], middle: int) -> tuple[str, int]:
    """Its boxes, and where the line after them ends. A token's box is round."""
    shapes, left = [], 3 * GAP
    for at, symbol in enumerate(body[: MOST_SYMBOLS + 1]):
        label = abridged(spelled[symbol]) if at < MOST_SYMBOLS else "…"
        letters = sum(1 + (east_asian_width(c) in "WF") - bool(combining(c)) for c in label)
        width = letters * LETTER + GAP
        look = 'fill="#dbe9f6"' if isinstance(symbol, int) else 'fill="#f4f4f4" rx="11"'
        box = f'x="{left}" y="{middle - 11}" width="{width}" height="22" stroke="#555" {look}'
        shapes += [
            f"<rect {box}/>",
            _text(left + width // 2, middle, label, 'text-anchor="middle"'),
        ]
        left += width + GAP
    return "".join(shapes), left


def _text(x: int, middle: int, text: str, look: str = "") -> str:
    return f'<text x="{x}" y="{middle + 4}" {look}>{escape(text)}</text>'
