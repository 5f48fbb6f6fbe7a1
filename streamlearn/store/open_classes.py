"""From the settings to a learner with open classes, and from that to a snapshot."""

from collections.abc import Mapping
from typing import Any

from streamlearn.learners.library import Learner
from streamlearn.learners.templates.learner import OpenLearner
from streamlearn.learners.templates.looks import log_looks, plain_looks
from streamlearn.learners.templates.slots import Slots
from streamlearn.learners.templates.templates import ANY, Templates
from streamlearn.settings import Settings
from streamlearn.text.masks import placeholders
from streamlearn.text.tokens import WORDS


def with_open_classes(
    learner: Learner, settings: Settings, dump: Mapping[str, memoryview] | None = None
) -> Learner:
    """The learner, with open classes if the settings ask. `dump` is what it was loaded from."""
    if not settings.open_classes:
        return learner
    templates = Templates(WORDS[settings.tokens].whole, placeholders(settings))
    is_log = settings.tokens == "log"
    slots = Slots(templates, settings.open_classes, log_looks if is_log else plain_looks)
    return OpenLearner(learner, slots, spare=is_log, dump=dump)


def snapshot_fields(learner: Learner) -> dict[str, Any]:
    if not isinstance(learner, OpenLearner):
        return {}
    return {"templates": [[None if t == ANY else t for t in one] for one in learner.templates]}
