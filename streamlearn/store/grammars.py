"""The grammar of a learner of either kind."""

from typing import TYPE_CHECKING, Any, NamedTuple

from streamlearn.errors import StreamlearnError
from streamlearn.grammar.cfg import Grammar
from streamlearn.store.state import State

if TYPE_CHECKING:
    from streamlearn.grammar.reduction_system import ReductionSystem
    from streamlearn.store.model import Model


class Versioned(NamedTuple):
    version: int
    grammar: Grammar


def chosen_version(state: State, version: int | None) -> int:
    """By default the last. Naming it spares a rebuild the pending sentences."""
    if version is not None:
        return version
    with state.journal() as journal:
        return journal.head().version


def open_grammar(state: State, version: int | None = None, raw: bool = False) -> Versioned:
    """This works while a daemon holds the state."""
    version = chosen_version(state, version)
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
    learner = open_learner(state, chosen_version(state, version))
    sizes = learner.graph.classes()
    members = learner.graph.phrases(sizes, max(sizes.values(), default=0))
    return ReductionSystem(members.values(), learner.sentence(0) if learner.folded else None)


def grammar_of(model: "Model", trees: bool) -> Versioned:
    learner: Any = vars(model)["learner"]
    grammar = learner.hypothesis.grammar().cfg() if trees else learner.grammar()
    return Versioned(model.version, grammar)
