"""The reasons behind the weighted learner's verdicts: a parse and its counts, or where it stops."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from math import exp

from streamlearn.grammar.cfg import token_of
from streamlearn.grammar.export import plain
from streamlearn.grammar.parser import Node, Parse, Parser, TooAmbiguous
from streamlearn.grammar.table import Phrase
from streamlearn.learners.sentences import repairs, telling
from streamlearn.learners.weighted.language import Language, Reason
from streamlearn.learners.weighted.sample import LONGEST
from streamlearn.wording import Facts, counted, quoted

STEPS = 40  # of a parse that are told, unless all are asked for
STANDINGS = {
    "set aside": "It is accepted only as itself: it was set aside as a likely slip.",
    "pending": "It is accepted only as itself: it failed when it came, and awaits the next review.",
    "long": "It is accepted only as itself: it is too long to learn rules from.",
}


class Explainer:
    def __init__(self, language: Language, separator: str) -> None:
        self.language, self.separator, self.grammar = language, separator, language.rules
        self.spellings = plain.spellings(language.rules)
        if language.is_wrapped():
            self.spellings[0] = f"[{language.grammar().nonterminals[1].name}]"

    @cached_property
    def _rules(self) -> list[Facts]:
        """As `why` gives them, in the parser's order."""
        spell = self.spellings.__getitem__
        return [
            {"rule": " ".join([spell(head), "->", *map(spell, body)]), "count": count, "of": total}
            for head, one in enumerate(self.grammar.nonterminals)
            for total in [sum(one.counts)]
            for body, count in zip(one.bodies, one.counts, strict=True)
        ]

    @cached_property
    def _frequencies(self) -> Counter[str]:
        return Counter({word: count for _, word, count in self.language.estimate.words})

    @cached_property
    def _whole_parser(self) -> Parser:
        return Parser(self.language.grammar())

    def why(self, sentence: Phrase, reason: str | None) -> Facts:
        if reason == Reason.UNDECIDED:
            return {"place": None}
        if reason:
            return self._rejection(sentence, self._whole_parser, self.language.words)
        if sentence in self.language.literals:
            standing = self._standing(sentence)
            perhaps = self.meant(sentence) if standing == "set aside" else None
            return {"only_as_itself": standing, "perhaps": perhaps}
        try:
            found = self.language.parser.parse(sentence)
        except TooAmbiguous:
            return {"nodes": []}
        assert isinstance(found, Parse)
        nodes = [node for node in found.tree.walk() if isinstance(node, Node)]
        return {
            "nodes": [
                {"label": self.spellings[node.head], "span": (node.start, node.end)}
                | self._rules[node.rule]
                for node in nodes
            ]
        }

    def _standing(self, sentence: Phrase) -> str:
        if sentence in self.language.estimate.long:
            return "long"
        return "pending" if sentence in self.language.pending else "set aside"

    def meant(self, slip: Phrase) -> str | None:
        """The likeliest sentence of the rules that is one change away."""
        found = self._rejection(slip, self.language.parser, self._frequencies)["repairs"]
        return found[0] if found else None

    def _rejection(self, sentence: Phrase, parser: Parser, known: Collection[str]) -> Facts:
        fault = self._fault(sentence, parser, {word for word in sentence if word not in known})
        return repairs.rejection(sentence, fault, known, self._likeliest, self.separator.join)

    def _fault(self, sentence: Phrase, parser: Parser, unknown: set[str]) -> repairs.Fault:
        if unknown:
            return repairs.Fault(min(map(sentence.index, unknown)), [], unknown)
        try:
            failure = parser.failure(sentence)
        except TooAmbiguous:
            return repairs.Fault(None, [], unknown)
        assert failure
        following = sorted(map(token_of, failure.expected), key=lambda w: -self._frequencies[w])
        return repairs.Fault(failure.position, following, unknown)

    def _likeliest(self, sentences: Sequence[Phrase]) -> list[Phrase]:
        """Those that the rules accept, by their score for each word, or the shortest would win."""
        checked = {one: self.language.check(one) for one in sentences if len(one) <= LONGEST}
        scores = {
            one: found / (len(one) + 1)
            for one, found in checked.items()
            if not isinstance(found, Reason) and one not in self.language.literals
        }
        return sorted(scores, key=scores.__getitem__, reverse=True)

    def alike(self, one: Phrase, other: Phrase) -> Facts:
        first, second = self._heads(one), self._heads(other)
        shared = [name for name in first if name in second]
        return {"same_class": bool(shared), "shared": shared, "nonterminals": [first, second]}

    def _heads(self, phrase: Phrase) -> list[str]:
        heads = range(len(self.grammar.nonterminals))
        ends = self.language.parser.spans(phrase, [0], heads)[0] if heads else {}
        return [self.spellings[head] for head in heads if ends.get(head, 0) >> len(phrase) & 1]

    def tell(self, facts: Facts, full: bool) -> Iterator[str]:
        if not facts["accepted"]:
            cause = telling.expected(facts, self.separator, full)
            yield from telling.rejected(facts, self.separator, cause)
            return
        score = facts["log_probability"]
        odds = f", or 1 in {exp(-score):,.0f}" if -25 < score < -1 else ""
        yield f"Log probability {score:.2f}{odds}."
        if standing := facts.get("only_as_itself"):
            yield STANDINGS[standing]
            if facts["perhaps"]:
                yield f"Perhaps it was meant as {quoted(facts['perhaps'])}."
        elif facts["nodes"]:
            yield from ["Its likeliest parse, with how often each rule was chosen:", ""]
            yield from self._steps(facts["nodes"], None if full else STEPS)

    def _steps(self, nodes: list[Facts], most: int | None) -> Iterator[str]:
        shares = [f"{node['count']:,} of {node['of']:,}" for node in nodes[:most]]
        width, ends = max(map(len, shares)), list[int]()
        for node, share in zip(nodes, shares, strict=False):
            while ends and node["span"][0] >= ends[-1]:
                ends.pop()
            yield f"{share:>{width}}  {'  ' * min(len(ends), STEPS)}{node['rule']}"
            ends.append(node["span"][1])
        if len(nodes) > len(shares):
            yield f"and {counted(len(nodes) - len(shares), 'more rule')} (see --full)"

    def tell_alike(self, facts: Facts) -> Iterator[str]:
        if facts["shared"]:
            yield f"Both are phrases of {', '.join(facts['shared'])}, so either can stand there."
            return
        for phrase, names in zip(facts["phrases"], facts["nonterminals"], strict=True):
            kinds = f"a phrase of {', '.join(names)}" if names else "no nonterminal's whole phrase"
            yield f"{quoted(phrase)} is {kinds}."
