"""The learners by name. This is the only place that knows them all.

Each is imported only when asked for, so that no command pays for a learner that it does not run.
"""

from collections.abc import Mapping
from dataclasses import replace
from importlib import import_module
from typing import Any

from streamlearn.errors import StreamlearnError
from streamlearn.learners.base import Hypothesis, Kind
from streamlearn.settings import DEFAULTS, Settings, flag, names
from streamlearn.store.state import State

# For each: its Kind, and the settings that choose it, of which it needs the first. The first
# learner whose settings are all given is chosen. With None, only --learner chooses it.
LEARNERS: dict[str, tuple[str, tuple[str, ...] | None]] = {
    "strings": (".strings.kind:StringKind", ("strings",)),
    "table": (".dependency.table.kind:TableKind", ("trees", "audit")),
    "roles": (".dependency.roles.kind:RolesKind", ("trees",)),
    "logs": (".logs.kind:LogKind", ("open_classes", "tokens=log")),
    "templates": (".templates.kind:TemplateKind", ("open_classes",)),
    "weighted": (".weighted.kind:WeightedKind", ("weighted",)),
    "cautious": (".cautious.kind:CautiousKind", ("caution",)),
    "substitution": (".substitution.kind:SubstitutionKind", ()),
}


def kind_of(settings: Settings) -> Kind:
    """The learner that the settings name, or else choose. Its own `settings` name it."""
    name = settings.learner or next(
        name
        for name, (_, chosen_by) in LEARNERS.items()
        if chosen_by is not None and all(_holds(settings, one) for one in chosen_by)
    )
    if name not in LEARNERS:
        raise StreamlearnError(f"there is no learner {name!r}; try {', '.join(LEARNERS)}")
    path, chosen_by = LEARNERS[name]
    if chosen_by and not getattr(settings, chosen_by[0]):
        raise StreamlearnError(f"--learner {name} needs {flag(chosen_by[0])}")
    module, _, attribute = path.partition(":")
    kind: type[Kind] = getattr(import_module(module, __package__), attribute)
    for other in names("language"):
        if other not in ("learner", "token_rules", *kind.takes) and _is_set(settings, other):
            raise StreamlearnError(f"{flag(other)} is not for the {name} learner")
    return kind(replace(settings, learner=name))


def new_settings(given: Mapping[str, Any]) -> Settings:
    """For a new state, which could never be used if it remembered a bad pattern."""
    kind = kind_of(Settings(**given))
    kind.notation()
    return kind.settings


def open_hypothesis(state: State, version: int | None = None) -> Hypothesis:
    """A version of a state, by default the last."""
    return kind_of(state.settings).hypothesis(state, state.chosen_version(version))


def _holds(settings: Settings, condition: str) -> bool:
    name, _, wanted = condition.partition("=")
    return getattr(settings, name) == wanted if wanted else bool(getattr(settings, name))


def _is_set(settings: Settings, name: str) -> bool:
    return bool(getattr(settings, name) != getattr(DEFAULTS, name))
