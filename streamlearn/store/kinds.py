"""The kinds of learner. This is the only place that chooses between them.

Each is imported only when asked for, so that no command pays for a learner that it does not run.
"""

from streamlearn.settings import Settings
from streamlearn.store.model import Model
from streamlearn.store.state import State
from streamlearn.text.notation import Notation, sentence_notation


def kind_name(settings: Settings) -> str:
    return "trees" if settings.trees else "sentences"


def notation(settings: Settings) -> Notation:
    if settings.trees:
        from streamlearn.text.trees import tree_notation

        return tree_notation(settings)
    return sentence_notation(settings)


def open_model(settings: Settings, state: State | None, version: int | None = None) -> Model:
    """The learner as the journal left it, or a new one if there is no state.

    With `version` it has that version's hypothesis, and is only for questions.
    """
    if settings.trees:
        from streamlearn.store.trees import TreeModel

        return TreeModel(settings, state, version)
    from streamlearn.store.sentences import SentenceModel

    return SentenceModel(settings, state, version)
