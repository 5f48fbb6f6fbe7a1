"""Derivations and chains of shared contexts, for people."""

from collections.abc import Iterator

from streamlearn.learners.sentences.telling import ROOM, membership
from streamlearn.wording import Facts, counted, indented, quoted

LINKS = 4  # a longer chain is shown by its ends


class Teller:
    def __init__(self, separator: str, full: bool) -> None:
        self.separator, self.full = separator, full

    def accepted(self, facts: Facts) -> Iterator[str]:
        if "start" not in facts:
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
            claim = f"{quoted(step['to'])} can stand for {quoted(step['from'])}"
            yield f"{number}. {claim} {_where(step | {'before': '', 'after': ''})}".rstrip() + ":"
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

    def alike(self, facts: Facts) -> Iterator[str]:
        if facts["same_class"]:
            yield from self._chain(facts["chain"])
            yield from ["", membership("", facts["classes"][0], "phrase")][not facts["chain"] :]
        else:
            for phrase, own in zip(facts["phrases"], facts["classes"], strict=True):
                yield membership(phrase, own, "phrase")
            for around in facts["within"]:
                yield from ["", f"But they are {_where(around)}:"]
                yield from indented(self._chain(around["chain"]))


def _where(around: Facts) -> str:
    parts = ["at the start"] * around["at_start"] + ["at the end"] * around["at_end"]
    parts += [f"{word} {quoted(around[side])}" for word, side in _SIDES if around[side]]
    return " and ".join(parts)


_SIDES = ("after", "before"), ("before", "after")
