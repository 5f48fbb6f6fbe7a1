"""Why the substitution graph accepts a sentence, and why two phrases share a class."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice
from typing import Self

from streamlearn.analysis.report.classes import CLASSES, MANY_MEMBERS, MEMBERS, Class, Member
from streamlearn.grammar.cfg import Grammar
from streamlearn.grammar.table import END_MARK, START_MARK, Phrase, RuleTable, unmarked
from streamlearn.learners.sentences.explainer import EXAMPLES, Classes, Explainer
from streamlearn.learners.substitution.derivations import derive
from streamlearn.learners.substitution.diff import implied, regrouped
from streamlearn.learners.substitution.learner import SubstitutionLearner
from streamlearn.learners.substitution.sentence_index import Link, SentenceIndex
from streamlearn.learners.substitution.telling import Teller
from streamlearn.wording import Facts

SURROUNDINGS = 3  # in which two phrases share a class, with k + l > 0
LARGE = 10  # so many of the largest classes list more, for a search to find any common word


class GraphExplainer(Explainer[SubstitutionLearner]):
    @cached_property
    def table(self) -> RuleTable:
        return self.learner.rules()

    @cached_property
    def index(self) -> SentenceIndex:
        return SentenceIndex(self.learner)

    def tell_accepted(self, facts: Facts, full: bool) -> Iterable[str]:
        return Teller(self.separator, full).accepted(facts)

    def tell_alike(self, facts: Facts, full: bool) -> Iterable[str]:
        return Teller(self.separator, full).alike(facts)

    def joining(self, apart: Self, most: int | None) -> Facts:
        return regrouped(apart, self, most)

    def successors(self, own: Grammar, new: Self, theirs: Grammar) -> dict[int, int]:
        """That of the class which has its shortest phrase."""
        class_of = new.learner.graph.class_of

        def classes(grammar: Grammar) -> dict[int, int | None]:
            origins = enumerate(one.origin for one in grammar.nonterminals)
            return {head: class_of(origin) for head, origin in origins if origin}

        heads = {symbol: head for head, symbol in classes(theirs).items() if symbol}
        return {head: heads[symbol] for head, symbol in classes(own).items() if symbol in heads}

    def evidence(self, sentence: Phrase, accepted: bool) -> Facts:
        derived = derive(self.index, self.padded(sentence)) if accepted else None
        if derived is None:  # or it was fed, and parsing it is over the work limit
            return {}
        number, steps = derived
        substitutions = []
        for before, old, new, after, length in steps:
            final = self.padded(sentence)[: len(before) + length]
            substitutions.append(
                {
                    "from": self.text(old),
                    "to": self.text(new),
                    "before": self.text(before),
                    "after": self.text(after),
                    "span": [len(unmarked(before)), len(unmarked(final))],
                    "chain": self._chain(old, new),
                    **_ends(old),
                }
            )
        return {"start": self.cite(number), "substitutions": substitutions}

    def alike(self, one: Phrase, other: Phrase) -> Facts:
        self.index.afresh()
        class_of = self.learner.graph.class_of
        same = one == other or (class_of(one) is not None and class_of(one) == class_of(other))
        facts: Facts = {"same_class": same, "classes": [self._class(one), self._class(other)]}
        if same:
            return facts | {"chain": self._chain(one, other)}
        facts["within"] = [
            {
                "before": self.text(before),
                "after": self.text(after),
                **_ends(before + one + after),
                "chain": self._chain(before + one + after, before + other + after),
            }
            for before, after in islice(self._surroundings(one, other), SURROUNDINGS)
        ]
        return facts

    def classes(self) -> Classes:
        """The most basic classes, which have the shortest phrases, and every word that has one."""
        graph, index = self.learner.graph, self.index
        sizes = graph.classes()
        shortest = graph.phrases(sizes, 2)
        start = graph.class_of(index.sentence(graph.sentences()[0])) if sizes else None
        chosen: list[int] = []
        for symbol in sorted(sizes, key=lambda s: (s != start, len(shortest[s][0]), -sizes[s])):
            if len(chosen) < CLASSES and (symbol == start or not implied(graph, *shortest[symbol])):
                chosen.append(symbol)
        members = graph.phrases(chosen, MEMBERS)
        members |= graph.phrases(sorted(chosen, key=sizes.__getitem__)[-LARGE:], MANY_MEMBERS)
        edges = graph.neighbours(phrase for phrases in members.values() for phrase in phrases)
        for word in self.known:
            if (word,) not in edges and (own := graph.class_of((word,))) and own in sizes:
                members.setdefault(own, []).append((word,))

        def member(phrase: Phrase) -> Member:
            if phrase not in edges:
                return Member(phrase, [])
            before, left, right, after, numbers = index.link(edges[phrase])
            pairs = zip(numbers, (left, right), strict=True)
            return Member(phrase, [self.line(number, before, own, after) for number, own in pairs])

        def label(symbol: int) -> str:
            ends = _ends(members[symbol][0])
            where = " and ".join(name.replace("_", " the ") for name in ends if ends[name])
            return "sentences" if symbol == start else where and f"only {where}"

        classes = [
            Class(label(symbol), sizes[symbol], list(map(member, phrases)))
            for symbol, phrases in members.items()
        ]
        growth = {self.arrivals[number]: size for number, size in graph.growth().items()}
        return Classes(classes, len(sizes), "phrases", growth)

    def _class(self, phrase: Phrase) -> Facts:
        graph = self.learner.graph
        symbol = graph.class_of(phrase)
        if symbol is None:
            seen = any(_holds(one, phrase) for one in self.hypothesis.explainer.sentences())
            return {"size": int(seen), "examples": [self.text(phrase)] * seen}
        examples = graph.phrases([symbol], EXAMPLES)[symbol]
        return {"size": graph.size(symbol), "examples": list(map(self.text, examples))}

    def _surroundings(self, one: Phrase, other: Phrase) -> Iterator[tuple[Phrase, Phrase]]:
        """Up to k tokens before and l after, with which the two are in one class after all."""
        learner, index = self.learner, self.index
        class_of, tried = learner.graph.class_of, set()
        for number, at in index.occurrences(one) if learner.k + learner.l else ():
            sentence, stop = index.sentence(number), at + len(one)
            around = sentence[max(at - learner.k, 0) : at], sentence[stop : stop + learner.l]
            if around not in tried:
                tried.add(around)
                symbol = class_of(around[0] + one + around[1])
                if symbol is not None and symbol == class_of(around[0] + other + around[1]):
                    yield around

    def _link(self, link: Link) -> Facts:
        return {
            "from": self.text(link.left),
            "to": self.text(link.right),
            "before": self.text(link.before),
            "after": self.text(link.after),
            "inputs": list(map(self.cite, link.numbers)),
        }

    def _chain(self, one: Phrase, other: Phrase) -> list[Facts]:
        return list(map(self._link, self.index.chain(one, other)))


def _ends(phrase: Phrase) -> dict[str, bool]:
    """A phrase that holds a mark stands for another only at that edge of a sentence."""
    return {"at_start": START_MARK in phrase, "at_end": END_MARK in phrase}


def _holds(sentence: Phrase, phrase: Phrase) -> bool:
    return phrase[0] in sentence and any(
        sentence[at : at + len(phrase)] == phrase for at in range(len(sentence))
    )
