"""Which lines are better written down as slips than with rules of their own.

A slip is a sentence of the grammar with one word added, dropped or replaced, or with two neighbours
swapped; two sentences run together; or else junk, words in no order. A rare rule goes if its lines
cost less as slips. Rarity alone would not do, as every language has rare rules. But those are made
of whole phrases, and so are cheap, while their lines are far from any other.

No list of slips is complete. So a rare rule also goes if it lets in many more near misses than it
accounts for lines, whatever has caused those. And where slips are many, so does a rule that is used
no more often than slips repeat by chance.
"""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate

from streamlearn.analysis.near_misses import near_misses
from streamlearn.learners.weighted.engine.native import Engine, Parser, Parses, Rules
from streamlearn.learners.weighted.search import Lines, Shapes

ONE_IN = 50  # lines is priced as a slip, until the sample shows that slips are rarer
JUNK, JOINED = 20, 6  # one slip in so many is priced as junk, and as two sentences
RARE = 200  # a rule may go if at most one line in this many uses it, or two lines
# The same two for a grammar that accepts many near misses. Slips so common that they have been
# given rules of their own may be the cause.
ONE_IN_IF_LOOSE, RARE_IF_LOOSE = 10, 5
PROBES, LOOSE = 600, 25  # near misses, and the percent of them that a loose grammar accepts
HARM = 2  # a rule's share of near misses may be so many times its share of lines
OUTNUMBERED = 3  # by so many slips for each, the lines with a rule of their own are slips too
ALIKE = 40  # one slip in so many may well be like another
# Where more lines than this, in percent, need a rule of their own, rare rules are the norm and
# nothing is set aside. That is so of any small sample, but of few large ones.
NORM_IF_SMALL, NORM_IF_LARGE, LARGE = 5, 15, 1000
ANY = b"\0"


class Slips:
    """Prices lines as slips under one grammar."""

    def __init__(self, engine: Engine, rules: Rules, shapes: Shapes, one_in: int) -> None:
        self.parser, self._log, self._price = Parser(engine, rules), engine.log, engine.log(one_in)
        seen = Counter(b"".join(shapes))
        total = self._log(seen.total() + len(shapes))
        self._end = total - self._log(len(shapes))
        self._word = {kind: total - self._log(count) for kind, count in seen.items()}

    def cost(self, shape: bytes) -> int:
        junk = self._log(JUNK) + self._end + sum(map(self._word.__getitem__, shape))
        place = self._log(3 * len(shape))
        costs = [
            place + word + cost
            for meant, word in self._mendings(shape)
            if (cost := self.parser.cost(meant)) is not None
        ]
        for at in range(1, len(shape)):
            first = self.parser.cost(shape[:at])
            if first is not None and (second := self.parser.cost(shape[at:])) is not None:
                costs.append(self._log(JOINED) + first + second)
        return self._price + min([junk, *costs])

    def _mendings(self, shape: bytes) -> Iterator[tuple[bytes, int]]:
        """What may have been meant, and the cost of any word that came instead."""
        for at, kind in enumerate(shape):
            before, after = shape[:at], shape[at + 1 :]
            yield before + ANY + shape[at:], 0
            yield before + ANY + after, self._word[kind]
            yield before + after, self._word[kind]
            if after:
                yield before + after[:1] + shape[at : at + 1] + after[1:], 0
        yield shape + ANY, 0


def rarity(slips: int, total: int) -> int:
    """One line in how many is a slip. A third of them will have passed for sentences."""
    return max(ONE_IN_IF_LOOSE, 2 * total // (3 * slips))


def lone_lines(parses: Parses) -> int:
    """How many lines need a rule that is used only once.

    By Good and Turing's argument, about that share of new lines would be refused.
    """
    lone = {rule for rule, (_, _, count) in parses.rules.listed().items() if count == 1}
    return sum(not lone.isdisjoint(rules) for rules in parses.derivations()) if lone else 0


def passing_misses(engine: Engine, rules: Rules, lines: Lines) -> list[list[int]]:
    """The derivations of those of PROBES near misses that a grammar accepts."""
    parser, seen = Parser(engine, rules), dict(lines)
    ends = list(accumulate(seen.values()))
    shapes = [lines[bisect_right(ends, ends[-1] * n // PROBES)][0] for n in range(PROBES)]
    misses = near_misses(shapes, PROBES, 0, lambda miss: bytes(miss) in seen)
    return list(filter(None, map(parser.derivation, sorted(map(bytes, misses)))))


def looseness(passing: list[list[int]]) -> int:
    return 100 * len(passing) // PROBES


def find_slips(engine: Engine, parses: Parses, lines: Lines, earlier: int) -> set[bytes]:
    """More shapes to set aside, given the weight of those that were set aside before."""
    total, lone = sum(weight for _, weight in lines), lone_lines(parses)
    most = total * (NORM_IF_SMALL if total < LARGE else NORM_IF_LARGE) // 100
    if lone > most:
        return set()
    counts = {rule: count for rule, (_, _, count) in parses.rules.listed().items()}
    passing = passing_misses(engine, parses.rules, lines) if total >= LARGE // 2 else []
    loose = total >= LARGE and looseness(passing) >= LOOSE
    one_in, rare = (ONE_IN_IF_LOOSE, RARE_IF_LOOSE) if loose else (ONE_IN, RARE)
    rarest = sorted(counts, key=counts.__getitem__)
    users = _users(parses, lines, [one for one in rarest if counts[one] <= max(2, total // rare)])
    aside: dict[bytes, int] = {}
    while users:
        aside = _give_up(engine, Slips(engine, parses.rules, dict(lines), one_in), users, total)
        found = earlier + sum(aside.values())
        if not aside or 2 * rarity(found, total) < 3 * one_in:
            break
        one_in = rarity(found, total)
    # Only now, or a good rule would be blamed for the near misses that it shares with a slip's.
    if not aside:
        suspects = _harmful(passing, counts, total)
        if earlier >= OUTNUMBERED * max(lone, 1):
            suspects += [rule for rule in users if counts[rule] <= max(1, earlier // ALIKE)]
        aside = dict(line for rule in suspects for line in users[rule])
    return set(aside) if earlier + sum(aside.values()) <= most else set()


def _harmful(passing: list[list[int]], counts: dict[int, int], total: int) -> list[int]:
    """Rare rules that let in too many near misses. Each miss is laid to the worst of its rules."""
    rare = {rule for rule, count in counts.items() if count * RARE <= total}
    left, found = list(map(rare.intersection, passing)), []
    while blamed := Counter(rule for rules in left for rule in sorted(rules)):
        [(rule, misses)] = blamed.most_common(1)
        left = [rules for rules in left if rule not in rules]
        if (misses - 1) * total > HARM * PROBES * counts[rule]:
            found.append(rule)
    return found


def _users(parses: Parses, lines: Lines, rules: list[int]) -> dict[int, Lines]:
    users: dict[int, Lines] = {rule: [] for rule in rules}
    for line, derivation in zip(lines, parses.derivations() if users else (), strict=False):
        for rule in users.keys() & derivation:
            users[rule].append(line)
    return users


def _give_up(engine: Engine, slips: Slips, users: dict[int, Lines], total: int) -> dict[bytes, int]:
    """Take away each rule in turn, for good if that is cheaper. Returns the lines that are lost."""
    parser, aside = slips.parser, dict[bytes, int]()
    for rule, lines in users.items():
        left = [(shape, weight) for shape, weight in lines if shape not in aside]
        # A rule pays for its spelling, and for the surprise of its first use.
        gain = parser.spelling(rule) + engine.log(total // sum(weight for _, weight in lines))
        gain += sum(weight * (parser.cost(shape) or 0) for shape, weight in left)
        parser.allow(rule, False)
        lost = {}
        for shape, weight in left:
            if (cost := parser.cost(shape)) is None:
                cost, lost[shape] = slips.cost(shape), weight
            gain -= weight * cost
            if gain <= 0:
                parser.allow(rule, True)
                break
        else:
            aside |= lost
    return aside
