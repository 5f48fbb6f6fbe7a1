"""When a word of a new line becomes a slot.

A line that no template takes becomes a template itself. It is then laid beside its *look-alikes*:
the recent templates that have most of its words, and differ in no word of trouble. Where they have
held enough different words in one place, that place opens, and the look-alikes that the new
template now covers are merged into it. So a slot opens by what has stood in that slot of that
message, and by nothing that another message did.

How many words are enough depends on how they look. Names keep being new and states soon stop, so
a word that looks like a state must show many more before it is taken for a name.
"""

from bisect import insort
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from streamlearn.learners.logs.spelling import (
    FIXED,
    LABEL,
    LONG,
    MESSAGE_KEYS,
    MOST_IN_SLOT,
    NAME,
    NAMED,
    NUMERIC,
    OPEN,
    SOURCE,
    WIDE,
    Spelling,
    bits_of,
    is_slot,
    values_in,
)

DIVIDERS = ("|", " | ", "^", ";", ",", "\t")
Span = tuple[int, int]


class Difference(NamedTuple):
    """What a look-alike has in place of some words of the new line."""

    span: Span
    words: tuple[str, ...]
    looks: str
    gap: str  # what it has before them
    surplus: int  # how many more values it has beside them than the line has beside its own


class Recent:
    """Finds the look-alikes of a line without a look at every template."""

    def __init__(self, enough: int, patterns: Mapping[int, str]) -> None:
        self._most = 12 * enough
        self._having: defaultdict[str, list[int]] = defaultdict(list)
        self.patterns = {pattern: id for id, pattern in patterns.items()}
        for id in sorted(patterns):
            for word in set(patterns[id].split(" ")[:-1]):
                self._having[word].append(id)

    def add(self, id: int, spelling: Spelling) -> None:
        self.patterns[spelling.pattern] = id
        for word in set(spelling.words):
            insort(self._having[word], id)

    def remove(self, id: int, spelling: Spelling) -> None:
        del self.patterns[spelling.pattern]
        for word in set(spelling.words):
            self._having[word].remove(id)
            if not self._having[word]:
                del self._having[word]

    def lacking(self, words: Iterable[str]) -> list[str]:
        return [word for word in dict.fromkeys(words) if word not in self._having]

    def like(self, line: Spelling) -> list[int]:
        """Of the latest templates that have each word of its message, those that have the most."""
        words = [line.words[index] for index in sorted(_telling(line))]
        shelves = [self._having.get(word, []) for word in dict.fromkeys(words)]
        shared = Counter(chain.from_iterable([ids[-self._most :] for ids in shelves]))
        # An older template is not on a crowded shelf's end, though it may have that word.
        least = len(shelves) // 2 - _slack(line) - sum(len(ids) > self._most for ids in shelves)
        return sorted(id for id, count in shared.most_common(self._most) if count >= least)


def widened(line: Spelling, others: Iterable[Spelling], enough: int) -> Spelling:
    """The line, with a slot wherever it and the others have held enough different words."""
    evidence: defaultdict[Span, list[Difference]] = defaultdict(list)
    runs: list[Difference] = []
    telling, slack = _telling(line), _slack(line)
    trouble = _trouble(line)
    for other in others:
        if _trouble(other) != trouble or not _shares_enough(line, telling, slack, other):
            continue
        differences = _differences(line, other)
        unsettled = [one for one in differences if not _is_taken(line, one)]
        if not _is_alike(line, telling, slack, unsettled):
            continue
        labels = [one for one in unsettled if LABEL in _looks(line, one)]
        for one in differences:
            if one.span[0] < one.span[1] and labels in ([], [one]):
                evidence[one.span].append(one)
        runs += _runs(differences) if not labels else ()
    for run in runs:  # names of equal length, where names of other lengths have stood
        if run.span in evidence:
            evidence[run.span].append(run)
    result, limit, slots = line, len(line.words), 0
    for (start, stop), found in sorted(evidence.items(), key=lambda item: (-item[0][1], item[0])):
        rest = telling.difference(range(start, stop))
        bits = _slot_for(line, found, len(rest), enough) if stop <= limit else None
        # A template keeps about half of its words, so that it cannot come to take every line.
        opened = slots + (rest != telling)
        if bits is not None and rest and len(rest) + slack >= opened:
            result, limit, telling, slots = result.opened(start, stop, bits), start, rest, opened
    return result


def placed(template: Spelling, other: Spelling) -> list[int] | None:
    """If the template takes all that the other does: where its words and slots begin there."""
    failed: set[tuple[int, int]] = set()

    def walk(index: int, place: int) -> list[int] | None:
        if index == len(template.words):
            return [] if place == len(other.words) else None
        word = template.words[index]
        if is_slot(word):
            stops: Iterable[int] = range(_reach(word, other, place), place - 1, -1)
            beside = values_in("".join(template.gaps[index : index + 2]))
            if (
                values_in("".join(other.gaps[place : place + 2])) > beside
                and not bits_of(word) & LONG
            ):
                stops = [place]  # as `Matcher.is_crowded` would have it
        else:
            stops = [place + 1] if other.words[place : place + 1] == [word] else []
        for stop in stops:
            if (index, stop) not in failed and (rest := walk(index + 1, stop)) is not None:
                return [place, *rest]
            failed.add((index, stop))
        return None

    return walk(0, 0)


def _reach(slot: str, other: Spelling, place: int) -> int:
    """How far a slot can take the words of `other` from `place`, with any slots among them."""
    bits = bits_of(slot)
    limit = min(len(other.words), place + (MOST_IN_SLOT if bits & LONG else 1))
    while place < limit and not _bits_needed([other.words[place]], other.looks[place]) & ~bits:
        if other.looks[place].lower() == FIXED:
            break
        place += 1
    return place


def _bits_needed(words: Sequence[str], looks: str) -> int:
    bits = LONG * (len(words) > 1) | WIDE * (looks != looks.lower())
    for word in filter(is_slot, words):
        bits |= bits_of(word)
    return bits


def _differences(line: Spelling, other: Spelling) -> list[Difference]:
    found = []
    for (first, last), (start, stop) in _unequal(line.words, other.words):
        words, looks = tuple(other.words[start:stop]), other.looks[start:stop]
        surplus = values_in("".join(other.gaps[start : stop + 1]))
        surplus -= values_in("".join(line.gaps[first : last + 1]))
        if not words and line.gaps[last].startswith(":" + NUMERIC):
            surplus += 1  # a host and its port are one value there, and two tokens here
        found.append(Difference((first, last), words, looks, other.gaps[start], surplus))
    return found


def _runs(differences: Sequence[Difference]) -> list[Difference]:
    """Differences that have only a space between them, joined."""
    joined: list[Difference] = []
    for one in differences:
        if joined and joined[-1].span[1] == one.span[0] and one.gap == " ":
            (start, _), words, looks, gap, surplus = joined.pop()
            span = start, one.span[1]
            one = Difference(span, words + one.words, looks + one.looks, gap, surplus)
        joined.append(one)
    return [one for one in joined if one not in differences and OPEN not in one.looks]


def _unequal(one: Sequence[str], other: Sequence[str]) -> Iterator[tuple[Span, Span]]:
    if len(one) == len(other):
        for place, word in enumerate(one):
            if word != other[place]:
                yield (place, place + 1), (place, place + 1)
        return
    # From the left, each word of the line pairs with the next that equals it.
    start, last, end = 0, len(one), len(other)
    while last and end and one[last - 1] == other[end - 1]:
        last, end = last - 1, end - 1
    first = 0
    for place in range(last):
        if one[place] in (rest := other[start:end]):
            found = start + rest.index(one[place])
            if (first, start) != (place, found):
                yield (first, place), (start, found)
            first, start = place + 1, found + 1
    if (first, start) != (last, end):
        yield (first, last), (start, end)


def _looks(line: Spelling, difference: Difference) -> str:
    return (line.looks[slice(*difference.span)] + difference.looks).lower()


def _is_taken(line: Spelling, difference: Difference) -> bool:
    """Whether the look-alike has a slot there that takes the line's words."""
    start, stop = difference.span
    if difference.looks != OPEN or FIXED in _looks(line, difference):
        return False
    if start < stop and difference.surplus < 0:
        return False
    needed = _bits_needed(line.words[start:stop], line.looks[start:stop])
    return stop - start <= MOST_IN_SLOT and not needed & ~bits_of(difference.words[0])


def _trouble(spelling: Spelling) -> int:
    return spelling.looks.lower().count(FIXED)


def _shares_enough(line: Spelling, telling: set[int], slack: int, other: Spelling) -> bool:
    """A quick test that every look-alike passes."""
    theirs = set(other.words)
    shared = sum([line.words[index] in theirs for index in telling])
    return shared > 0 and (OPEN in other.looks or 3 * shared + 2 * slack >= len(telling))


def _is_alike(
    line: Spelling, telling: set[int], slack: int, differences: Sequence[Difference]
) -> bool:
    looks = "".join([_looks(line, one) for one in differences])
    if FIXED in looks:
        return False
    # Words that only one of the two has make another message, unless the other has a value there.
    for one in differences:
        if (not one.words and one.surplus < 1) or (one.span[0] == one.span[1] and one.surplus > -1):
            return False
    within = [one for one in differences if not _is_aside(telling, one.span)]
    sizes = [max(one.span[1] - one.span[0], len(one.words)) for one in within]
    shared = len(telling) - sum(one.span[1] - one.span[0] for one in within)
    return shared > 0 and shared + slack >= max(len(sizes), sum(sizes) / 2)


def _slot_for(line: Spelling, found: Sequence[Difference], rest: int, enough: int) -> int | None:
    """The bits of the slot that these differences call for, if `rest` telling words would stay."""
    start, stop = found[0].span
    words, looks = tuple(line.words[start:stop]), line.looks[start:stop]
    if taken := [one for one in found if _is_taken(line, one)]:
        return max(bits_of(one.words[0]) for one in taken)
    # A slot that would have to take this word beside a value is no sign that the word is a name.
    found = [one for one in found if one.surplus >= 0 or OPEN not in one.looks]
    found = [one for one in found if len(one.words) <= MOST_IN_SLOT]
    if not found or len(words) > MOST_IN_SLOT:
        return None
    # The fillers that need no more of a slot than the line's own are the first to be weighed.
    own = _bits_needed(words, looks)
    narrow = [one for one in found if not _bits_needed(one.words, one.looks) & ~own]
    for chosen in narrow, found:
        bits, fillers = own, {words: 1}
        for one in chosen:
            bits |= _bits_needed(one.words, one.looks)
            fillers[one.words] = max(fillers.get(one.words, 0), _weight(one, enough))
        all_looks = (looks + "".join([one.looks for one in chosen])).lower()
        if sum(fillers.values()) >= _need(all_looks, bits, rest, enough):
            return bits
    return None


def _weight(difference: Difference, enough: int) -> int:
    """For how many different words this one stands."""
    if OPEN in difference.looks:
        return enough + 1
    return enough - 1 if not difference.words and NAMED in difference.gap else 1


def _need(looks: str, bits: int, rest: int, enough: int) -> int:
    if LABEL in looks:
        return (3 if rest > 1 and not bits & LONG else 8) * enough
    if rest < 2:
        return enough if NAME in looks else 3 * enough
    if bits & LONG:
        return enough + 3 if OPEN in looks or NAME not in looks else enough
    return max(enough - 1, 2) if not looks.strip(NAME + SOURCE + OPEN) else enough


def _telling(line: Spelling) -> set[int]:
    """Which words are the message itself: not the program's name, nor other fields beside it."""
    words, gaps = line.words, line.gaps
    for key, word in enumerate(words[:-1]):
        quoted = gaps[key + 1].startswith('="') and gaps[key + 1].count('"') == 1
        if word in MESSAGE_KEYS and (quoted or gaps[key + 1] == "="):
            ends = (index for index in range(key + 2, len(words)) if '"' in gaps[index])
            return set(range(key + 1, next(ends, len(words)) if quoted else key + 2))
    return {index for index, look in enumerate(line.looks.lower()) if look != SOURCE}


def _slack(line: Spelling) -> int:
    """How many words a row of columns may lack, as its very dividers say what kind it is."""
    dividers = sum(gap.strip(NUMERIC + NAMED) in DIVIDERS for gap in line.gaps[1:-1])
    return dividers - 1 if dividers > 2 else 0


def _is_aside(telling: set[int], span: Span) -> bool:
    return span[0] < span[1] and telling.isdisjoint(range(*span))
