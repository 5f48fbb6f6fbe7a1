"""Step 1: cut an example down to a smallest text that is accepted and not derived.

What is left shows one new thing, so one change can explain it, and only the context that the new
thing needs. An edit whose result is derived has lost the new thing, and is passed over for free.
Most other edits are refused, so they are ranked by their *joints*, the pairs of tokens that they
bring together: a joint that has been seen in an accepted text is likely to be accepted again.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, pairwise

from streamlearn.grammar.parser import TooAmbiguous
from streamlearn.learners.strings.mining.table import Rule, Table
from streamlearn.learners.strings.mining.teacher import Dialogue, Teacher
from streamlearn.learners.strings.mining.tokens import QUOTES, Tokens

FEW = 24  # tokens of a short text
NEAR = 24  # a long text is cut only within so many tokens of its ends and of its failure
MOST_QUESTIONS = 150  # for one residue
PART = re.compile(r"([ \t]*)(\\\S|\w+|[^ \t]|\Z)")
WORDS = {"a", "0"}  # the kinds of token that are no keyword or mark
FUSED = re.compile(r"\w\w")

Joint = tuple[str, bool, str]  # two kinds of token, and whether blanks lie between
Edit = tuple[str, ...]  # the pieces of a new text


class Shrinker:
    def __init__(self, table: Table, teacher: Teacher) -> None:
        self._table, self._teacher = table, teacher
        self._seen: set[Joint] = set()
        self._doubts: defaultdict[Joint, float] = defaultdict(float)  # shares in refusals
        self._read = 0  # accepted texts whose joints are in `_seen`
        self._known: tuple[int, bool] = (0, False)  # what the kinds of token depended on

    def shrink(self, trail: list[str]) -> Dialogue[None]:
        """Add ever smaller texts to the trail. They are worth keeping for the next residue."""
        failed: set[object] = set()
        questions = 0
        while questions < MOST_QUESTIONS:
            self._read_joints()
            failure = self._table.reader.reach(trail[-1]) or 0
            culprit = _token_at(trail[-1], failure)
            for edit, likeness in self._edits(trail[-1], failure):
                text = "".join(edit)
                if likeness in failed or not text or text in trail:
                    continue
                if self._teacher.told(text) is False or not self._keeps_fault(edit, culprit):
                    continue
                questions += 1
                if (yield from self._teacher.accepts(text)):
                    trail.append(text)
                    break
                failed.add(likeness)
                for joint in (unseen := self._unseen(edit)):
                    self._doubts[joint] += 1 / len(unseen)
                if questions == MOST_QUESTIONS:
                    return
            else:
                break
        if self._table.start.takes_text:
            yield from self._show_slots(trail)

    def _show_slots(self, trail: list[str]) -> Dialogue[None]:
        """In free text a mark passes for a word, so that `(?!q)` is cut down to `(?!)`."""
        tokens = Tokens(trail[-1], self._table)
        for closer in sorted(map(max, tokens.partner.items()), reverse=True)[:1]:
            text = tokens.between(0, closer) + "q" + tokens.between(closer, len(tokens))
            if not tokens.is_word(closer - 1) and not self._table.derives(text):
                trail += [text] * (yield from self._teacher.accepts(text))

    def _keeps_fault(self, edit: Edit, culprit: str) -> bool:
        """Whether the text still fails, and not just for what the edit itself has made."""
        text = "".join(edit)
        failure = self._table.reader.reach(text)
        if failure is None:
            return False
        if _token_at(text, failure) == culprit or len(edit) == 1:
            return True
        return sum(map(bool, edit)) == 1  # a part of the text may show another new thing

    def _kind(self, token: str) -> str:
        if self._table.start.takes_text and (rule := self._table.leaves[0]).leaf:
            return "a" if rule.leaf.matches(token) else token
        if not (token[:1].isalnum() or token[:1] == "_"):
            return token
        if (lower := token.lower()) in self._table.keywords:
            return lower
        return "0" if token[0].isdigit() else "a"

    def _joints(self, text: str) -> list[Joint]:
        parts = [("", ""), *PART.findall(text)]
        return [
            (self._kind(left), bool(blank) and not self._known[1], self._kind(right))
            for (_, left), (blank, right) in pairwise(parts)
            if left or right
        ]

    def _read_joints(self) -> None:
        if (known := (len(self._table.keywords), self._table.has_gaps)) != self._known:
            # The examples and the latest answers are enough to begin again with.
            self._known, self._seen = known, set()
            self._read = max(0, len(self._teacher.accepted) - 200)
        for text in self._teacher.accepted[self._read :]:
            self._seen.update(self._joints(text))
        self._read = len(self._teacher.accepted)

    def _unseen(self, edit: Edit) -> list[Joint]:
        joints = []
        for at in range(1, len(edit)):
            left, right = "".join(edit[:at])[-40:], "".join(edit[at:])[:40]
            before = len(PART.findall(left.rstrip(" \t"))) - 1
            joints += self._joints(left + right)[before : before + 1]
        return [joint for joint in dict.fromkeys(joints) if joint not in self._seen]

    def _edits(self, text: str, failure: int) -> Iterator[tuple[Edit, object]]:
        """The likeliest first, each with what it has in common with edits that fare alike."""
        tokens = Tokens(text, self._table)
        cuts = self._cuts(tokens, failure)
        spans = sorted(tokens.spans(cuts), key=lambda span: span[0] - span[1])
        if "\n" in text.strip() or "\t" in text:
            yield (re.sub(r"\s+", " ", text),), "one line"
        yield from self._fresh_names(tokens)
        bold = []
        for edit, likeness in chain(
            self._replacements(tokens, cuts, spans),
            self._removals(tokens, spans),
            self._plain_words(tokens),
            self._names_for_atoms(tokens, spans),
        ):
            if not self._table.start.takes_text and any(
                _fuses(a, b) for a, b in pairwise(filter(None, edit))
            ):
                continue
            if likeness == "inside" or len(edit) == 1:
                yield edit, edit if likeness == "inside" else likeness
            elif unseen := self._unseen(edit):
                bold.append((edit, likeness, unseen))
            else:
                yield edit, likeness
        for edit, likeness, unseen in sorted(bold, key=lambda one: len(one[2])):
            # Doubts are often wrong, so in a short text they don't hold up the likeliest edits:
            # a replacement, and a cut from either end up to the failure.
            is_likely = len(tokens) < FEW and (
                all(edit[:2])
                or (not edit[0] and edit[2] == text[failure:].lstrip())
                or (not edit[2] and len(edit[0]) > failure and edit[0][-1] != " ")
            )
            is_open = self._table.start.takes_text or is_likely
            if is_open or all(self._doubts[joint] < 1 for joint in unseen):
                yield edit, likeness

    def _fresh_names(self, tokens: Tokens) -> Iterator[tuple[Edit, object]]:
        """A name may be a constant such as `nil`, which blocks edits that a real name allows."""
        table = self._table
        for leaf in [rule.leaf for rule in table.leaves if rule.leaf and rule.leaf.matches("qz")][
            :1
        ]:
            phrase = tuple(
                leaf
                if word.isalpha()
                and word.lower() not in table.keywords
                and not tokens.is_quoted(at)
                and word[0] != "q"
                and leaf.matches(word)
                else word
                for at, word in enumerate(tokens.words)
            )
            if leaf in phrase and not leaf.is_text:
                yield (table.spell(phrase, avoiding=tokens.text),), "fresh names"

    def _names_for_atoms(
        self, tokens: Tokens, spans: list[tuple[int, int]]
    ) -> Iterator[tuple[Edit, object]]:
        """Marks and keywords that stand where a name could may be a second new thing, as `...`
        is in `a = ...`."""
        table = self._table
        names = [rule for rule in table.leaves if rule.leaf and rule.leaf.matches("qz")]
        if not names or names[0].is_text or not table.has_gaps or len(tokens) >= FEW:
            return
        kinds = [self._kind(word) for word in tokens.words]
        name = table.spell(names[0].witness, avoiding=tokens.text)
        for start, stop in spans:
            before, after = tokens.between(0, start), tokens.between(stop, len(tokens))
            left = [kinds[at] for at in range(start) if not tokens.is_blank(at)][-1:]
            right = [kinds[at] for at in range(stop, len(tokens)) if not tokens.is_blank(at)][:1]
            if (
                left
                and not (
                    tokens.is_blank(start) or tokens.is_blank(stop - 1) or tokens.is_quoted(start)
                )
                and WORDS.isdisjoint([*left, *kinds[start:stop], *right])
                and not {*left} & {*")]}", *QUOTES}
                and not any(
                    0 < at < len(tokens) and kinds[at - 1] == kinds[at] for at in (start, stop)
                )
            ):
                yield (f"{before} {name} {after}",), ("name", *kinds[start:stop])

    def _cuts(self, tokens: Tokens, failure: int) -> list[int]:
        if len(tokens) <= 4 * NEAR:
            return list(range(len(tokens) + 1))
        at = bisect_left(tokens.cuts, failure)
        centres = [0, at, len(tokens)]
        for _ in range(2):  # the pairs around the failure
            if (at := tokens.level[at]) < 0:
                break
            centres += [at, tokens.partner[at]]
        near = {cut for centre in centres for cut in range(centre - NEAR, centre + NEAR)}
        near |= {
            tokens.partner[cut] + side for cut in near & tokens.partner.keys() for side in (0, 1)
        }
        return sorted(cut for cut in near if 0 <= cut <= len(tokens))

    def _replacements(
        self, tokens: Tokens, cuts: list[int], spans: list[tuple[int, int]]
    ) -> Iterator[tuple[Edit, object]]:
        """A span that a rule derives gives way to the shortest phrase of the rule's home."""
        table, text, reader = self._table, tokens.text, self._table.reader
        bases = {
            reader.heads[rule]: _base(rule)
            for rule in table.rules
            if rule.body and (not rule.is_text or rule in table.start.row)
        }
        if len(text) > 100 * NEAR or not bases:
            return
        try:
            chart = reader.parser.spans(text, [tokens.cuts[cut] for cut in cuts], list(bases))
        except TooAmbiguous:
            return
        found = []
        for start, stop in spans:
            a, b = tokens.cuts[start], tokens.cuts[stop]
            if stop - start > 1 and not tokens.is_blank(start) and not tokens.is_blank(stop - 1):
                heads = (head for head, ends in chart[a].items() if ends >> b & 1 and head in bases)
                base = min(map(bases.__getitem__, heads), key=lambda one: one.size, default=None)
                if base and base.size < sum(not tokens.is_blank(at) for at in range(start, stop)):
                    found.append((a, b, base))

        apart: list[tuple[int, int, Rule]] = []
        edits: list[tuple[Edit, object]] = []
        for a, b, base in found:
            word = table.spell(base.witness, avoiding=text)
            before, after = text[:a], text[b:]
            if not table.start.takes_text:
                word = " " * _fuses(before, word) + word + " " * _fuses(word, after)
            edits.append(((before, word, after), (text[a:b],)))
            if all(b <= one[0] or one[1] <= a for one in apart) and not self._unseen(edits[-1][0]):
                apart.append((a, b, base))
        if len(apart) > 1:
            phrase, at = [], 0
            for a, b, base in sorted(apart, key=lambda one: one[0]):
                phrase += [text[at:a], None, *base.witness, None]
                at = b
            yield (table.spell((*phrase, text[at:]), avoiding=text),), "all"
        yield from edits

    def _removals(
        self, tokens: Tokens, spans: list[tuple[int, int]]
    ) -> Iterator[tuple[Edit, object]]:
        """Delete a span, keep only a span, or unwrap a pair. What removes most comes first."""
        end = len(tokens)
        # Tokens `start` to `stop` give way to their own part from `low` to `high`.
        changes = [(start, stop, start, start) for start, stop in spans]
        changes += [(0, end, start, stop) for start, stop in spans if stop - start < end]
        for low, high in spans:
            opener = tokens.level[low]
            if opener >= 0 and low <= opener + 2 and high >= tokens.partner[opener] - 1:
                changes += [
                    (start, tokens.partner[opener] + 1, low, high)
                    for start in range(max(opener - 3, 0), opener + 1)
                    if tokens.level[start] == tokens.level[opener]
                ]
        if end <= NEAR and any(rule.is_text for rule in self._table.start.row):
            changes += [(at, at + 1, at, at) for at in tokens.partner]  # perhaps no brackets at all
        changes.sort(key=lambda one: one[3] - one[2] - one[1] + one[0])
        kinds = ["" if tokens.is_blank(at) else self._kind(tokens.words[at]) for at in range(end)]
        words = [tokens.is_word(at) and kinds[at] in WORDS for at in range(end)]
        for start, stop, low, high in changes:
            kept, gone = kinds[low:high], kinds[start:low] + kinds[high:stop]
            if low < high and (tokens.is_blank(low) or tokens.is_blank(high - 1)):
                continue
            if (
                low == high
                and start > 0
                and stop < end
                and tokens.is_blank(start - 1)
                and tokens.is_blank(stop)
            ):
                continue  # the same with one of the blanks is tried instead
            if low == high and (opener := tokens.level[start]) >= 0:
                # A word that is left between brackets shows that there is a slot.
                others = words[opener:start] + words[stop : tokens.partner[opener]]
                if any(words[start:stop]) and not any(others):
                    continue
            edit = tokens.between(0, start), tokens.between(low, high), tokens.between(stop, end)
            if stop - start == end and tokens.partner.get(low - 1) == high > low:
                yield edit, "inside"  # all that a pair holds is likely to be a sentence too
            elif low < high and stop - start == end:
                yield edit, ("only", *filter(None, kept))
            elif any(gone):
                before = next(filter(None, reversed(kinds[max(start - 2, 0) : start])), "")
                after = next(filter(None, kinds[stop : stop + 2]), "")
                yield edit, (before, "".join(gone), low == high, after)

    def _plain_words(self, tokens: Tokens) -> Iterator[tuple[Edit, object]]:
        """What stands between quotes gives way to a word, so that no mark passes for syntax."""
        table = self._table
        for start, stop in tokens.partner.items():
            inside = tokens.between(start + 1, stop)
            if (
                inside
                and not inside.isalnum()
                and (table.start.takes_text or tokens.words[start] in QUOTES)
            ):
                yield (tokens.between(0, start + 1), "q", tokens.between(stop, len(tokens))), inside
        # A second new thing, such as a constant, may give way to a phrase that is known.
        atoms = [rule for rule in table.rules if rule.body and not rule.ends and not rule.is_text]
        bases = list(dict.fromkeys(map(_base, atoms)))
        for at, word in enumerate(tokens.words):
            is_number = word.isdigit() and not any(
                one.leaf and one.leaf.matches(word) for one in atoms
            )
            is_keyword = word.isalpha() and word.lower() in table.keywords
            if len(tokens) > 1 and (is_keyword or is_number) and not tokens.is_quoted(at):
                # A keyword that is not reserved may be a mere name here.
                names = [rule for rule in atoms if rule.leaf and rule.leaf.matches(word)][:1]
                is_known = any(rule.witness == (word,) for rule in atoms)
                for base in names or ([] if is_known else bases[:4]):
                    other = table.spell(base.witness, avoiding=tokens.text)
                    edit = tokens.between(0, at), other, tokens.between(at + 1, len(tokens))
                    if names or not self._unseen(edit):
                        yield ("".join(edit),), (word, base)


def _token_at(text: str, position: int) -> str:
    found = PART.match(text, position)
    return found[2] if found else ""


def _fuses(left: str, right: str) -> bool:
    return FUSED.match(left[-1:] + right[:1]) is not None


def _base(rule: Rule) -> Rule:
    kin = [one for one in rule.home.row if one.body] if rule.home else []
    return min(kin or [rule], key=lambda one: one.size)
