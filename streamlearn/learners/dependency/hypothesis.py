"""A version of any tree learner: a dependency grammar, as the commands show and compare it."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from streamlearn import diagnostics
from streamlearn.grammar.cfg import Grammar
from streamlearn.grammar.table import Phrase
from streamlearn.learners.base import Hypothesis, Verdict, verdict
from streamlearn.learners.dependency.core import Language
from streamlearn.learners.dependency.given import Given
from streamlearn.store.answers import answers
from streamlearn.store.state import State
from streamlearn.text import brackets, conllu, ldg
from streamlearn.text.escape import escape
from streamlearn.text.trees import tree_fields
from streamlearn.trees import postfix
from streamlearn.trees.ldg import DependencyGrammar, Recogniser, Rule
from streamlearn.trees.tree import Example, Tree, Words
from streamlearn.wording import Facts, counted

if TYPE_CHECKING:
    from streamlearn.analysis.diff import Side
    from streamlearn.analysis.report.history import History
    from streamlearn.learners.dependency.kind import TreeKind
    from streamlearn.learners.dependency.parsing import SentenceParser
    from streamlearn.learners.dependency.usage import Usage
    from streamlearn.learners.dependency.why import Explainer

Item = Example | Words


class TreeHypothesis(Hypothesis):
    def __init__(
        self, kind: TreeKind, state: State | None, version: int, language: Language
    ) -> None:
        super().__init__(kind.settings, state, version)
        self.kind, self.language = kind, language
        self._printed = 0  # sentences of CoNLL-U, each of which needs a name of its own

    @cached_property
    def dependencies(self) -> DependencyGrammar:
        return self.language.grammar()

    @cached_property
    def shown(self) -> DependencyGrammar:
        """The grammar without the answers that are set aside."""
        return self.dependencies

    @property
    def set_aside(self) -> dict[Tree, bool]:
        """Answers that hold for their own trees, though the others contradict them."""
        return {}

    def accepts(self, tree: Tree) -> bool:
        return self.language.accepts(tree)

    def check(self, items: Sequence[Item]) -> list[Verdict]:
        return [verdict(self.objection(item)) for item in items]

    def objection(self, item: Item) -> str | None:
        if isinstance(item, Words):
            tokens = self.recognising.tokens(item.words)
            if not self.recognising.vocabulary.issuperset(tokens):
                return "unknown word"
            return "no derivation" if self.recognising.failure(tokens) else None
        reason = self.language.objection(item)
        # It may be part of a sentence that has no rules yet.
        listed = reason and item.fragment and self.language.exceptions
        return None if listed and self.recogniser.names(item.tree) else reason

    def grammar(self, raw: bool = False) -> Grammar:
        return self.dependencies.cfg()

    def show(self, raw: bool = False) -> list[str]:
        """In the paper's notation, which `oracle --grammar` reads."""
        size = counted(len(self.shown.rules), "rule")
        heading = f"# {self.title}: {size}; in each, the word is the head of the rest"
        aside = [
            f"# {'and also' if member else 'but not'}, by a suspect answer: {brackets.spell(tree)}"
            for tree, member in self.set_aside.items()
        ]
        return [heading, *ldg.spell(self.shown), *aside]

    def describe(self, raw: bool = False) -> Facts:
        start, rules = self.shown.start, [one._asdict() for one in self.shown.rules]
        aside = [{**tree_fields(tree), "member": said} for tree, said in self.set_aside.items()]
        facts = {"event": "grammar", "version": self.version, "start": start, "rules": rules}
        return facts | ({"suspects": aside} if aside else {})

    def export(self, form: str, raw: bool = False, masked: bool = False) -> list[str]:
        if form != "ldg":
            return super().export(form, raw, masked)
        exact = ldg.spell(self.dependencies)
        return [f"# {self.title}", *exact] if self.set_aside else self.show()

    # For `parse`.

    def parse(self, items: Sequence[Item]) -> list[Facts]:
        return list(map(self._parse, items))

    def parse_all(self, items: Sequence[Item]) -> list[Facts]:
        results = self.parse(items)
        for facts in results:
            best = facts["accepted"] and Tree(tuple(facts["words"]), tuple(facts["heads"]))
            found, complete = (
                self.parser.every(self.parser.tokens(best.words)) if best else ([], True)
            )
            others = [self.labelled(tree) for tree in found if tree != best]
            others.sort(key=lambda one: -one["log_probability"])
            first = [self.labelled(best)] if best else []
            facts |= {"trees": (first + others)[: len(found)], "complete": complete}
        return results

    def parsed_text(self, facts: Facts, one_line: bool, width: int) -> str:
        """What is rejected has no place in CoNLL-U, so it is told on standard error."""
        if not facts["accepted"]:
            rejected = f"rejected  {facts['sentence']}  [{facts['reason']}]"
            if one_line:
                return escape(rejected) + "\n"
            diagnostics.warning(f"line {facts['line']}: {rejected}")
            return ""
        trees = facts.get("trees", [facts])
        if not facts.get("complete", True):
            diagnostics.warning(f"line {facts['line']} has more trees than these {len(trees):,}")
        if one_line:
            return "".join([escape(one["tree"]) + "\n" for one in trees])
        self._printed += 1
        names = [f"{self._printed}.{n}" for n in range(1, len(trees) + 1)] * ("trees" in facts)
        named = zip(trees, names or [str(self._printed)], strict=True)
        return "".join([self._conllu(*each, sys.stdout.isatty()) for each in named])

    def labelled(self, tree: Tree) -> Facts:
        """An accepted tree, with the relations and the weight of its likeliest derivation."""
        weight, derivation = self.usage.likeliest(tree)
        relations = self.usage.relations(tree, derivation)
        fields = {**tree_fields(tree), **tree._asdict(), "relations": relations}
        return fields | {"log_probability": weight}

    def _parse(self, item: Item) -> Facts:
        words = item.words if isinstance(item, Words) else item.tree.words
        tokens = self.parser.tokens(words)
        if tree := self.parser.best(tokens):
            return {"accepted": True, "reason": None, **self.labelled(tree)}
        reason = "no derivation" if self.parser.vocabulary.issuperset(tokens) else "unknown word"
        return {"accepted": False, "reason": reason, "tree": None, "words": tokens, "heads": None}

    def _conllu(self, facts: Facts, name: str, terminal: bool) -> str:
        words = facts["words"]
        # CoNLL-U has no escapes, so a file gets the words as they are.
        shown = tuple(map(escape, words)) if terminal else words
        tree = Tree(shown, facts["heads"])
        rows = conllu.spell(tree, name, self.settings.label, facts["relations"])
        return "".join([row + "\n" for row in rows])

    # For `generate`.

    def generator(self) -> Grammar:
        return postfix.encoded(self.dependencies)

    def given(self) -> Iterator[Phrase]:
        return (postfix.tokens(one.tree) for one in self.sample.examples if not one.fragment)

    def generated(self, phrase: Phrase) -> Facts:
        tree = postfix.decoded(phrase)
        fields = {**tree_fields(tree), **tree._asdict()}
        if not self.has_relations:
            return fields | {"relations": ["dep" if head else "root" for head in tree.heads]}
        return fields | {"relations": self.usage.relations(tree, self.usage.likeliest(tree)[1])}

    def generated_text(self, phrase: Phrase, number: int, terminal: bool) -> str:
        return self._conllu(self.generated(phrase), str(number), terminal)

    # For `why`, `diff`, `report` and `answers --suspect`.

    def why(self, item: Item) -> Facts:
        return self.explainer.why(item)

    def why_alike(self, one: Example, other: Example) -> Facts:
        return self.explainer.why_alike(one.tree, other.tree)

    def tell(self, facts: Facts, full: bool) -> Iterable[str]:
        from streamlearn.learners.dependency import telling

        return telling.verdict(facts) if "heads" in facts else telling.no_tree(facts)

    def tell_alike(self, facts: Facts, full: bool) -> Iterable[str]:
        from streamlearn.learners.dependency import telling

        return telling.subtrees(facts)

    def side(self) -> Side:
        from streamlearn.learners.dependency.diff import TreeSide

        return TreeSide(self)

    def sections(self, past: History) -> Facts:
        from streamlearn.learners.dependency.report import sections

        return sections(self, past)

    def suspects(self) -> dict[Any, str]:
        from streamlearn.learners.dependency.suspects import contradicted

        verdicts = {tree: source["member"] for tree, source in self.known.items()}
        found = dict.fromkeys(self.set_aside, "several trees like it got the opposite answer")
        for tree, (other, *more) in contradicted(verdicts).items():
            if "answer" in self.known[tree]:
                found[tree] = f"unlike {brackets.spell(other)} and {len(more)} more like it"
        return found

    @cached_property
    def sample(self) -> Given:
        with self.state.journal() as journal:
            return Given.read(journal, self.version)

    @cached_property
    def has_relations(self) -> bool:
        return any(example.relations for example in self.sample.examples)

    @cached_property
    def recogniser(self) -> Recogniser:
        return Recogniser(self.dependencies)

    @cached_property
    def usage(self) -> Usage:
        from streamlearn.learners.dependency.usage import Usage

        return Usage(self.recogniser, ((one, times) for one, _, times in self.sample.sentences()))

    @cached_property
    def parser(self) -> SentenceParser:
        from streamlearn.learners.dependency.parsing import SentenceParser

        return SentenceParser(self.dependencies, self.usage.weights)

    @cached_property
    def recognising(self) -> SentenceParser:
        """A parser that needs no counts."""
        from streamlearn.learners.dependency.parsing import SentenceParser

        return SentenceParser(self.dependencies, None)

    @cached_property
    def explainer(self) -> Explainer:
        from streamlearn.learners.dependency.why import Explainer

        return Explainer(self)

    @cached_property
    def spelled(self) -> dict[Rule, str]:
        """Each rule as `show` writes it."""
        lines = (" ".join(line.split(None, 1)) for line in ldg.spell(self.dependencies))
        return dict(zip(self.dependencies.rules, lines, strict=False))

    @cached_property
    def known(self) -> dict[Tree, Facts]:
        """Where the verdict on a tree came from: its place `n` in the stream, or an `answer`."""
        known = {one.tree: {"n": n, "member": True} for one, n, _ in self.sample.sentences()}
        with self.state.journal() as journal:
            for number, query, member, *_ in answers(journal):
                if member is not None:
                    known.setdefault(Tree(*query), {"answer": number, "member": member})
        return known

    def cite(self, tree: Tree) -> Facts:
        return {"tree": brackets.spell(tree), **self.known.get(tree, {})}

    def names(self, tree: Tree) -> list[frozenset[str]]:
        """For each word from 1, the nonterminals that generate its subtree."""
        states, step = self.recogniser.states, self.recogniser.step
        return [states[step(shape) if shape else 0] for shape in self.recogniser.shapes(tree)]
