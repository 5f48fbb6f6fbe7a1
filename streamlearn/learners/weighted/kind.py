"""The weighted learner, as the registry knows it."""

from collections.abc import Iterator, Sequence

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
        self, sentences: Sequence[Phrase], room: int | None
    ) -> tuple[WeightedHypothesis, int]:
        core = self.new_core()
        for sentence in sentences:
            core.add(sentence)
        core.fit()
        return WeightedHypothesis(self.settings, None, core.version, core.language), len(sentences)

    def sample(self, state: State) -> Iterator[Phrase]:
        with state.journal() as journal:
            yield from (sentence for _, sentence in versions.sample(journal))
