"""The grammar of a learner of either kind."""

from typing import TYPE_CHECKING, NamedTuple

from streamlearn.errors import StreamlearnError
from streamlearn.grammar.cfg import Grammar
from streamlearn.store.state import State

if TYPE_CHECKING:
    from streamlearn.grammar.reduction_system import ReductionSystem


class Versioned(NamedTuple):
    version: int
    grammar: Grammar


def open_grammar(state: State, version: int | None = None, raw: bool = False) -> Versioned:
    """This works while a daemon holds the state."""
    version = state.chosen_version(version)
    if state.settings.trees:
        from streamlearn.store.dialogue import open_hypothesis

        return Versioned(version, open_hypothesis(state, version).grammar().cfg())
    from streamlearn.store.versions import open_learner

    return Versioned(version, open_learner(state, version).grammar(raw=raw))


def open_reductions(state: State, version: int | None = None) -> "ReductionSystem":
    from streamlearn.grammar.reduction_system import ReductionSystem
    from streamlearn.store.versions import open_learner

    settings = state.settings
    if settings.trees or settings.caution or settings.open_classes:
        raise StreamlearnError(
            "a reduction system is read off the substitution graph, and with --trees, --caution"
            " or --open-classes the hypothesis is not that graph's"
        )
    if settings.k or settings.l:
        raise StreamlearnError(
            f"there is no reduction system for -k {settings.k} -l {settings.l}: a phrase may then"
            " stand for another only between the same tokens, or at an edge of the sentence"
        )
    learner = open_learner(state, state.chosen_version(version))
    sizes = learner.graph.classes()
    members = learner.graph.phrases(sizes, max(sizes.values(), default=0))
    return ReductionSystem(members.values(), learner.sentence(0) if learner.folded else None)
