"""From a grammar of tokens to one of lines as they are typed.

White space may stand between any two tokens, and has to where they would otherwise be read as one.
That is not a matter of two neighbours: `a , b` may be typed `a, b` or `a ,b`, but `a,b` is one
word. So read a line with two states. It is BOUND after a word, and FREE at the start and after
white space. A word can only begin where it is FREE, and punctuation leaves the state as it was.

The grammar is intersected with that automaton. Each symbol gets a *variant* for each pair of the
state that it is promised and the state that it must leave. FREE allows all that BOUND does, so
most variants say nothing new and are never made: without punctuation there is one of each.

Other tokenizers fit the same scheme. In a log, punctuation always ends a word, so it leaves the
state FREE. Characters have nothing between them, but a line is stripped: taking a space for the
word, a sentence has to start from BOUND and to leave FREE.
"""

from collections import defaultdict
from collections.abc import Callable
from functools import cache
from itertools import product
from typing import NamedTuple

from streamlearn.grammar.cfg import Body, Grammar, Nonterminal, Pattern, Symbol, Terminal
from streamlearn.grammar.characters import Characters, characters
from streamlearn.grammar.simplify import tidied

GAP = Pattern(" ", r"\s+")
MAYBE_GAP = Pattern("", r"\s*")
SPACING = "\0spacing"  # names the nonterminals that only choose where white space goes

BOUND, FREE = False, True
Ends = frozenset[tuple[bool, bool]]  # the pairs of states for which a variant has any text
ANY_ENDS: Ends = frozenset(product((BOUND, FREE), (BOUND, FREE)))
WORD_ENDS: Ends = frozenset([(FREE, BOUND)])

_as_set = cache(characters)


class Typing(NamedTuple):
    """How a line becomes tokens. By default it is split at white space."""

    punctuation: frozenset[str] = frozenset()  # characters that need no white space around them
    inside_words: bool = True  # whether they can be within a word, and count only at its edges
    characters: bool = False  # whether each character is a token
    lowercase: bool = False

    @property
    def separator(self) -> str:
        return "" if self.characters else " "

    @property
    def marks(self) -> Characters:
        return _as_set(self.punctuation)

    def is_word(self, terminal: Terminal) -> bool:
        if self.characters:
            return isinstance(terminal, str) and terminal.isspace()
        return terminal not in self.punctuation


def spaced(grammar: Grammar, typing: Typing) -> Grammar:
    """With GAP and MAYBE_GAP between tokens. White space around the line is left to the caller."""
    return _Spacing(grammar, typing).result() if grammar.nonterminals else grammar


@cache
def _joined(left: Ends, right: Ends) -> Ends:
    # White space can always make up for the states in the middle.
    return frozenset((start, end) for start, _ in left for _, end in right)


class _Spacing:
    def __init__(self, grammar: Grammar, typing: Typing) -> None:
        self._grammar, self._typing = grammar, typing
        self._frees = typing.characters or not typing.inside_words  # what punctuation does
        self._terminals = grammar.terminals()
        self._words: set[Symbol] = {one for one in self._terminals if typing.is_word(one)}
        if self._frees:
            self._starting = self._with_word(lambda body: body[:1])
            self._ending = self._with_word(lambda body: body[-1:])
        else:
            self._holding = self._with_word(lambda body: body)
        self._ends = self._find_ends()
        # Most symbols begin and end with a word, and so have one variant, and GAP between them.
        ends = {} if typing.characters else self._ends
        self._wordlike = {symbol for symbol, own in ends.items() if own == WORD_ENDS}
        self._variant = cache(self._new_variant)
        self._made: list[Nonterminal] = []
        self._variants: dict[tuple[int, bool, bool], int] = {}
        self._choices: dict[tuple[Body, ...], int] = {}
        self._due: list[tuple[int, bool, bool]] = []

    def result(self) -> Grammar:
        self._variant(0, *((BOUND, FREE) if self._typing.characters else (FREE, BOUND)))
        for head, start, end in self._due:
            texts = (self._text(body, start, end) for body in self._bodies(head))
            number = self._variants[head, start, end]
            bodies = tuple(dict.fromkeys(filter(None, texts)))
            self._made[number] = self._made[number]._replace(bodies=bodies)
        grammar = Grammar(tuple(self._made))
        return grammar if len(self._made) == len(self._grammar.nonterminals) else tidied(grammar)

    def _bodies(self, head: int) -> tuple[Body, ...]:
        return self._grammar.nonterminals[head].bodies

    def _with_word(self, part: Callable[[Body], Body]) -> set[Symbol]:
        """The symbols that can have a word in that part of their text."""
        if self._words.issuperset(self._terminals):
            return self._words.union(range(len(self._grammar.nonterminals)))
        users: dict[Symbol, list[int]] = defaultdict(list)
        for head, body in self._grammar.rules():
            for symbol in part(body):
                users[symbol].append(head)
        found, stack = set(self._words), list(self._words)
        while stack:
            new = set(users.get(stack.pop(), ())) - found
            found |= new
            stack += new
        return found

    def _find_ends(self) -> dict[Symbol, Ends]:
        punctuation = ANY_ENDS if self._frees else ANY_ENDS - {(BOUND, FREE)}
        ends: dict[Symbol, Ends] = {
            terminal: WORD_ENDS if terminal in self._words else punctuation
            for terminal in self._terminals
        }
        if self._words.issuperset(ends):
            return ends | dict.fromkeys(range(len(self._grammar.nonterminals)), WORD_ENDS)
        heads = list(self._grammar.lengths())
        ends |= dict.fromkeys(heads, WORD_ENDS)
        grown = True
        while grown:
            grown = False
            for head in heads:
                own = ends[head].union(
                    *[
                        _joined(ends[body[0]], ends[body[-1]]) if body[1:] else ends[body[0]]
                        for body in self._bodies(head)
                    ]
                )
                grown, ends[head] = grown or own != ends[head], own
        return ends

    def _new_variant(self, symbol: Symbol, start: bool, end: bool) -> Symbol | None:
        if (start, end) not in self._ends[symbol]:
            return None
        if not isinstance(symbol, int):
            return symbol
        if self._frees:
            start, end = start or symbol not in self._starting, end and symbol in self._ending
        elif symbol not in self._holding and (start, end) != (BOUND, FREE):
            start, end = FREE, BOUND
        if (key := (symbol, start, end)) not in self._variants:
            self._variants[key] = len(self._made)
            self._due.append(key)
            original = self._grammar.nonterminals[symbol]
            if key[1:] != (FREE, BOUND):
                name = original.name + " attached" * (not start) + " open" * end
                original = Nonterminal(name, ())
            self._made.append(original)
        return self._variants[key]

    def _text(self, body: Body, start: bool, end: bool) -> Body:
        """The body as it is typed between two states; empty if it can't be."""
        rest: dict[bool, Body] = {}
        for at in reversed(range(len(body))):
            states = (BOUND, FREE) if at else (start,)
            if body[at] in self._wordlike and FREE in states and rest.get(FREE) and not rest[BOUND]:
                first = self._variant(body[at], FREE, BOUND)
                assert first is not None
                rest[FREE] = (first, GAP, *rest[FREE])
            elif rest:
                rest = {state: self._before(body[at], state, rest) for state in states}
            else:
                last = {state: self._variant(body[at], state, end) for state in states}
                rest = {state: () if one is None else (one,) for state, one in last.items()}
        return rest[start]

    def _before(self, symbol: Symbol, start: bool, rest: dict[bool, Body]) -> Body:
        """`symbol` and then the rest of a body, which is given for each state that it may get."""
        if self._typing.characters:
            ways: list[tuple[bool, Body, bool]] = [(BOUND, (), FREE)]
        elif rest[BOUND] == rest[FREE]:
            ways = [(BOUND, (MAYBE_GAP,), BOUND)]
        elif self._variant(symbol, start, BOUND) == self._variant(symbol, start, FREE):
            ways = [(FREE, (MAYBE_GAP,), FREE)]
        else:
            ways = [(BOUND, (GAP,), FREE), (BOUND, (MAYBE_GAP,), BOUND), (FREE, (MAYBE_GAP,), FREE)]
        texts = [
            (first, *gap, *rest[after])
            for middle, gap, after in ways
            if rest[after] and (first := self._variant(symbol, start, middle)) is not None
        ]
        return self._either(texts) if texts else ()

    def _either(self, texts: list[Body]) -> Body:
        """One body for all of these, with a nonterminal for the part in which they differ."""
        if len(texts) == 1:
            return texts[0]
        model, most = texts[0], min(map(len, texts))
        before = int(all(text[0] == model[0] for text in texts))
        # What differs keeps a token, so that no nonterminal can be empty.
        after = 0
        while before + after + 2 < most and all(t[-1 - after] == model[-1 - after] for t in texts):
            after += 1
        middles = tuple(text[before : len(text) - after] for text in texts)
        if middles not in self._choices:
            self._choices[middles] = len(self._made)
            self._made.append(Nonterminal(SPACING, middles))
        return (*model[:before], self._choices[middles], *model[len(model) - after :])
