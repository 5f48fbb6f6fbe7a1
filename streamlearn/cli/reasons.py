"""The answers of `why`, for people. #17 is the input that came 17th, as in the log."""

import shutil
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from streamlearn.cli.arcs import columns, draw
from streamlearn.text.escape import escape
from streamlearn.trees.tree import Tree
from streamlearn.wording import counted

Facts = dict[str, Any]

LINKS = 4  # a longer chain is shown by its ends
ROOM = 36  # characters of context on each side of a phrase


def listed(texts: Sequence[str], count: int = 0) -> str:
    """Some of `count` phrases."""
    more = f" and {count - len(texts):,} more" if count > len(texts) else ""
    return ", ".join(map(quoted, texts)) + more


def quoted(text: str) -> str:
    return f'"{text}"' if text else "nothing"


def indented(lines: Iterable[str], by: int = 2) -> list[str]:
    return [" " * by + line if line else "" for line in lines]


class Teller:
    def __init__(self, separator: str, full: bool) -> None:
        self.separator, self.full = separator, full

    def tell(self, facts: Facts) -> list[str]:
        if "phrases" in facts:
            one, other = map(quoted, facts["phrases"])
            verdict = "in one class" if facts["same_class"] else "not in one class"
            return [f"{one} and {other} are {verdict}", *indented(self._alike(facts))]
        text = facts.get("tree") or facts["sentence"]
        heading = f"accepted  {text}" if facts["accepted"] else f"rejected  {text}"
        if "tree" in facts:
            return [heading, *indented(_tree(facts))]
        lines = self._accepted(facts) if facts["accepted"] else self._rejected(facts)
        return [heading, *indented(lines)]

    def _accepted(self, facts: Facts) -> Iterator[str]:
        if "template" in facts:
            yield from _template(facts["template"])
        elif "joints" in facts:
            yield from _joints(facts)
            if (twin := facts["same_shape"]) and twin["sentence"] == facts["sentence"]:
                yield from ["", f"It is input #{twin['n']}."]
            elif twin:
                yield from ["", f"Its classes are those of #{twin['n']}  {twin['sentence']}"]
        elif "start" not in facts:
            yield "It was fed. Finding a derivation would take more than --max-work."
        elif not facts["substitutions"]:
            yield f"It is input #{facts['start']['n']}."
        else:
            yield from self._derivation(facts["start"], facts["substitutions"])

    def _derivation(self, start: Facts, steps: list[Facts]) -> Iterator[str]:
        label = f"#{start['n']}"
        width = max(len(label), len(str(len(steps))) + 1)
        yield f"It is {counted(len(steps), 'substitution')} away from an input sentence:"
        yield ""
        yield f"{label:>{width}}  {start['sentence']}"
        for number, step in enumerate(steps, 1):
            yield f"{number:>{width - 1}}.  {self._within(step, step['to'])}"
        for number, step in enumerate(steps, 1):
            yield ""
            yield f"{number}. {quoted(step['to'])} can stand for {quoted(step['from'])}:"
            yield from indented(self._chain(step["chain"]), 3)

    def _chain(self, chain: list[Facts]) -> Iterator[str]:
        width = max((len(str(one["n"])) for link in chain for one in link["inputs"]), default=0)
        hidden = range(0) if self.full or len(chain) <= LINKS else range(2, len(chain) - 1)
        for index, link in enumerate(chain):
            if index not in hidden:
                for side, cited in zip(("from", "to"), link["inputs"], strict=True):
                    lead, label = "┌" if side == "from" else "└", f"#{cited['n']}"
                    yield f"{lead} {label:>{width + 1}}  {self._within(link, link[side])}"
            elif index == hidden.start:
                yield f"  … {len(hidden)} more pairs (--full shows them)"

    def _within(self, context: Facts, phrase: str) -> str:
        before, after, between = context["before"], context["after"], self.separator
        if not self.full and len(before) > ROOM + 8:
            before = "…" + between + before[-ROOM:].split(between or "\0", 1)[-1]
        if not self.full and len(after) > ROOM + 8:
            after = after[:ROOM].rsplit(between or "\0", 1)[0] + between + "…"
        return between.join(filter(None, [before, f"[{phrase}]", after]))

    def _rejected(self, facts: Facts) -> Iterator[str]:
        place, tokens = facts["place"], facts["tokens"]
        if facts["reason"] == "undecided":
            yield "The check went over its limit, so it counts as rejected (see --max-work)."
            return
        if not facts["version"]:
            yield "Version 0 is the empty language."
            return
        if place is None:
            yield "It has no derivation, and finding the place would take too long."
        else:
            yield from self._pointer(tokens, place)
            yield from self._fault(facts, self.separator.join(tokens[:place]))
        if facts["repairs"]:
            yield from ["", "One change away, and accepted:", *indented(facts["repairs"])]

    def _pointer(self, tokens: Sequence[str], place: int) -> Iterator[str]:
        """Under the heading, or under an excerpt if the heading is too long for one line."""
        before = escape("".join(token + self.separator for token in tokens[:place]))
        rest, margin = escape(self.separator.join(tokens[place:])), " " * 8
        if columns(before + rest) + 10 > shutil.get_terminal_size().columns:
            before = "…" * (len(before) > ROOM) + before[-ROOM:]
            yield margin + before + rest[:ROOM] + "…" * (len(rest) > ROOM)
        size = columns(escape(tokens[place])[:ROOM]) if place < len(tokens) else 1
        yield margin + " " * (columns(before) if before else 0) + "^" * size

    def _fault(self, facts: Facts, right: str) -> Iterator[str]:
        place, tokens = facts["place"], facts["tokens"]
        for unknown in facts["unknown"]:
            yield _unknown(unknown["token"], unknown["like"])
        if "joints" in facts:
            yield from _joints(facts)
            yield ""
            yield "A barred joint is never allowed, and a weak one only between strong ones."
            return
        if place == len(tokens):
            yield "Sentences begin like this, but none ends here."
        elif not facts["unknown"] and place:
            right = right if self.full or len(right) <= 2 * ROOM else "…" + right[-2 * ROOM :]
            yield f"No sentence that begins {quoted(right)} goes on with {quoted(tokens[place])}."
        elif not facts["unknown"]:
            yield f"No sentence begins with {quoted(tokens[0])}."
        if facts["expected"]:
            yield f"Expected here: {listed(facts['expected'], facts['expected_count'])}"
        elif not facts["unknown"] and place < len(tokens):
            yield "Expected here: the end of the sentence"

    def _alike(self, facts: Facts) -> Iterator[str]:
        if "names" in facts:
            yield from _subtrees(facts)
        elif "words" in facts:
            for word in facts["words"]:
                yield _membership(word["token"], word, "word")
            for company in facts["company"]:
                pair = " and ".join(map(quoted, company["tokens"]))
                for side, verb in (("before", "follow"), ("after", "precede")):
                    if company[side]:
                        yield f"{pair} both {verb} {listed(company[side])}"
        elif facts["same_class"]:
            yield from self._chain(facts["chain"])
            yield from ["", _membership("", facts["classes"][0], "phrase")][not facts["chain"] :]
        else:
            for phrase, own in zip(facts["phrases"], facts["classes"], strict=True):
                yield _membership(phrase, own, "phrase")
            for around in facts["within"]:
                yield from ["", f"But they are {_where(around)}:"]
                yield from indented(self._chain(around["chain"]))
            if facts.get("template"):
                yield from ["", "But one open slot takes both."]
                yield from _template(facts["template"])


def _where(around: Facts) -> str:
    parts = ["at the start"] * around["at_start"] + ["at the end"] * around["at_end"]
    parts += [f"{word} {quoted(around[side])}" for word, side in _SIDES if around[side]]
    return " and ".join(parts)


_SIDES = ("after", "before"), ("before", "after")


def _membership(phrase: str, own: Facts, noun: str) -> str:
    if own["size"] < 2:
        where = "a class of its own" if own["size"] else "no input sentence"
        return f"{quoted(phrase) if phrase else 'It'} is in {where}."
    members = f"{counted(own['size'], noun)}: {listed(own['examples'], own['size'])}"
    return f"{quoted(phrase)} is in a class of {members}" if phrase else f"The class has {members}"


def _unknown(token: str, like: list[str]) -> str:
    hint = f" Did you mean {' or '.join(map(quoted, like))}?" if like else ""
    return f"{quoted(token)} is an unknown token.{hint}"


def _template(template: Facts) -> Iterator[str]:
    yield f"The template is  {template['text']}"
    yield "It was learned from lines such as:"
    yield from _table([f"  #{one['n']}", one["sentence"]] for one in template["inputs"])


def _joints(facts: Facts) -> Iterator[str]:
    rows = [["  joint", "grade", "seen", "by chance", "for example"]]
    for joint in facts["joints"]:
        first, second = joint["tokens"]
        example = joint["example"]
        rows.append(
            [
                f"{'✗' if joint['fault'] else ' '} {first or '(start)'} + {second or '(end)'}",
                joint["grade"],
                f"{joint['seen']:,}",
                f"{joint['expected']:,}",
                f"{quoted(example['phrase'])} in #{example['n']}" if example else "",
            ]
        )
    yield "How often each word's class was seen right before the next one's:"
    yield from ["", *_table(rows), ""]
    classes = dict(zip(facts["tokens"], facts["word_classes"], strict=True))
    yield from (_membership(token, own, "word") for token, own in classes.items())


def _tree(facts: Facts) -> Iterator[str]:
    tree = Tree(facts["words"], facts["heads"])
    yield from ["", *draw(tree, shutil.get_terminal_size().columns - 2), ""]
    if source := facts["source"]:
        verdict = "a sentence" if source["member"] else "no sentence"
        yield (
            f"It is {_source(source)}"
            + f": {verdict}." * ("answer" in source)
            + "." * ("n" in source)
        )
    if "word" in facts:
        word = tree.words[facts["word"] - 1]
        if not facts["has"]:
            yield _unknown(word, facts["like"])
            return
        yield f"Word {facts['word']} needs a rule  … -> {facts['needs']}"
        yield f"There is none. {quoted(word)} has {counted(facts['has_count'], 'rule')}:"
        yield from indented(facts["has"] + ["…"] * (facts["has_count"] > len(facts["has"])))
    elif rules := facts.get("rules"):
        if facts["reason"]:
            yield f"It is an {rules[0]['name']}, which is only part of a sentence."
        yield from _rules({row["rule"]: row["from"] for row in rules}, facts["tree"])
    elif facts["accepted"]:
        yield "It was given as a fragment, and no sentence is known to hold it yet."


def _subtrees(facts: Facts) -> Iterator[str]:
    for phrase, names in zip(facts["phrases"], facts["names"], strict=True):
        yield f"{phrase}  is {' and '.join(names) or 'part of no sentence'}"
    if facts["contexts"]:
        same = facts["same_class"]
        yield from ["", "No context has told them apart:" if same else "This tells them apart:"]
    for row in facts["contexts"]:
        yield f"  {row['context']}"
        yield from _table(
            ["    " + ("accepted" if one["accepted"] else "rejected"), one["tree"], _source(one)]
            for one in row["trees"]
        )


def _source(known: Facts) -> str:
    if "n" in known:
        return f"input #{known['n']}"
    return f"the oracle's answer {known['answer']}" if "answer" in known else ""


def _rules(precedents: dict[str, Facts | None], tree: str) -> Iterator[str]:
    """Each with the first known tree that uses it, and then those trees."""
    yield from _table(
        [rule, f"as in {_source(one)}" if one else ""] for rule, one in precedents.items()
    )
    cited = {
        _source(one): one["tree"] for one in precedents.values() if one and one["tree"] != tree
    }
    yield from [""] * bool(cited) + _table(map(list, cited.items()))


def _table(rows: Iterable[list[str]]) -> list[str]:
    table = [list(map(escape, row)) for row in rows]
    widths = [max(map(columns, column)) for column in zip(*table, strict=True)]
    return [
        "  ".join(
            cell + " " * (width - columns(cell)) for cell, width in zip(row, widths, strict=True)
        ).rstrip()
        for row in table
    ]
