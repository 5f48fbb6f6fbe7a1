"""The learner for logs, as the registry knows it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from streamlearn.learners.base import Kind, Model
from streamlearn.learners.logs.framing import Continuations
from streamlearn.learners.logs.lexicon import FIRST_MASKS
from streamlearn.learners.logs.messages import Messages
from streamlearn.learners.logs.watch import Watch, check_words
from streamlearn.settings import Settings
from streamlearn.text.notation import Notation

if TYPE_CHECKING:
    from streamlearn.learners.logs.hypothesis import LogHypothesis
    from streamlearn.store.journal import Journal, Step
    from streamlearn.store.state import State


class LogKind(Kind):
    # k and l do nothing here, but a state of release 0.1.0 remembers them from its preset.
    takes = (
        *("tokens", "lowercase", "field", "message", "mask", "mask_token", "open_classes"),
        *("matters", "ignore", "k", "l"),
    )
    ends_with_grammar = False

    @cached_property
    def own_settings(self) -> Settings:
        """Without the masks of the first preset, whose work the scanner does now."""
        settings = self.settings
        return replace(
            settings,
            mask=tuple(one for one in settings.mask if one not in FIRST_MASKS),
            mask_token=tuple(one for one in settings.mask_token if one not in FIRST_MASKS),
        )

    def notation(self) -> Notation:
        check_words(self.settings.matters + self.settings.ignore)
        messages = Messages(self.own_settings)
        return Notation(
            messages.unless_blank if self.settings.message else str.strip,
            Continuations,
            one_line=False,
            shown=lambda record: {"sentence": messages.shown(record)},
            lenient=True,
        )

    def model(self, state: State | None) -> Model:
        from streamlearn.learners.logs.model import LogModel
        from streamlearn.learners.logs.stored import load

        if state is None:
            return LogModel(Watch(self.own_settings), None, 0)
        version = state.chosen_version(None)
        return LogModel(load(self.own_settings, state, version), state, version)

    def hypothesis(self, state: State, version: int) -> LogHypothesis:
        from streamlearn.learners.logs.hypothesis import LogHypothesis
        from streamlearn.learners.logs.stored import first_own_version, load

        watch = load(self.own_settings, state, version)
        with state.journal() as journal:
            # Until the upgrade, the last version shows what the upgrade will make.
            first_own = (
                journal.head().version if journal.format == 1 else first_own_version(journal)
            )
        if version >= first_own:
            return LogHypothesis(watch, state, version)
        from streamlearn.learners.logs.first_versions import FirstHypothesis

        return FirstHypothesis(watch, state, version)

    def replay(self, old: State, without: Sequence[str], model: Model) -> Iterator[Step]:
        from streamlearn.learners.logs import erasing

        yield erasing.without(self.own_settings, old, without)

    def has_had(self, journal: Journal, model: Model) -> Callable[[Any], bool]:
        """Lines are not stored, but one that is no news might as well have come."""
        return lambda record: not model.hypothesis().check([record])[0].reason

    def upgrade(self, state: State) -> Step:
        from streamlearn.learners.logs.model import upgrade

        return upgrade(self.own_settings, state)
