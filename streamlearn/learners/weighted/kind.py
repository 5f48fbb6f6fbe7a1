"""The weighted learner, as the registry knows it."""

from collections.abc import Iterator, Mapping

from streamlearn.grammar.table import Phrase
from streamlearn.learners.base import Kind, Model
from streamlearn.learners.weighted import versions
from streamlearn.learners.weighted.hypothesis import WeightedHypothesis
from streamlearn.learners.weighted.learner import WeightedCore
from streamlearn.store.state import State
from streamlearn.text.notation import Notation
from streamlearn.text.tokens import separator, tokenizer


class WeightedKind(Kind):
    takes = ("weighted", "tokens", "lowercase", "field", "message", "mask", "mask_token")

    def phrase_notation(self) -> Notation:
        """A phrase is no whole line, to pick a message from."""
        return self.notation()._replace(parse_one=tokenizer(self.settings))

    def new_core(self) -> WeightedCore:
        return WeightedCore(separator(self.settings), self.settings.max_work)

    def model(self, state: State | None) -> Model:
        from streamlearn.learners.weighted.model import WeightedModel

        return WeightedModel(self, state)

    def hypothesis(self, state: State, version: int) -> WeightedHypothesis:
        core = self.new_core()
        with state.journal() as journal:
            core.resume(*versions.read(journal, version))
        return WeightedHypothesis(self.settings, state, version, core.language)

    def trained(
        self, counts: Mapping[Phrase, int], room: int | None
    ) -> tuple[WeightedHypothesis, int]:
        core = self.new_core()
        for sentence, count in counts.items():
            core.add(sentence, count)
        core.fit()
        return WeightedHypothesis(self.settings, None, core.version, core.language), len(counts)

    def sample(self, state: State) -> Iterator[tuple[Phrase, int]]:
        with state.journal() as journal:
            repeats = journal.repeats()
            yield from ((one, 1 + repeats.get(n, 0)) for n, one in versions.sample(journal))
