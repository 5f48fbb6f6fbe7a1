"""What `status` says of any state, with or without a daemon."""

from typing import Any

from streamlearn.settings import Settings
from streamlearn.store.journal import Head
from streamlearn.store.kinds import kind_name


def state_status(head: Head, settings: Settings) -> dict[str, Any]:
    return {
        "version": head.version,
        "sentences": head.sentences,
        "kind": kind_name(settings),
        **head.status,
        "settings": settings.language(),
    }
