"""From the settings to a learner with open classes."""

from collections.abc import Mapping

from streamlearn.settings import Settings
from streamlearn.sgl.learner import Learner
from streamlearn.text.tokens import WORDS


def with_open_classes(
    learner: Learner, settings: Settings, dump: Mapping[str, memoryview] | None = None
) -> Learner:
    """The learner, with open classes if the settings ask. `dump` is what it was loaded from."""
    if not settings.open_classes:
        return learner
    from streamlearn.sgl.looks import log_looks, plain_looks
    from streamlearn.sgl.open_learner import OpenLearner
    from streamlearn.sgl.slots import Slots
    from streamlearn.sgl.templates import Templates
    from streamlearn.text.masks import placeholders

    templates = Templates(WORDS[settings.tokens].whole, placeholders(settings))
    looks = log_looks if settings.tokens == "log" else plain_looks
    slots = Slots(templates, settings.open_classes, looks)
    return OpenLearner(learner, slots, dump)
