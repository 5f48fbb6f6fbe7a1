"""One self-contained page about a learner.

Python gathers the facts as JSON and the page's script draws them. The script makes only text nodes
of them, and the page's policy lets nothing else run or load, so users' text stays text.
"""

from base64 import b64encode
from hashlib import sha256
from importlib.resources import files
from string import Template
from typing import TYPE_CHECKING, Any

import orjson

from streamlearn import __version__
from streamlearn.analysis.report import history, rules
from streamlearn.settings import DEFAULTS, flag
from streamlearn.store.state import State
from streamlearn.text.escape import escape
from streamlearn.wording import Facts

if TYPE_CHECKING:
    from streamlearn.learners.base import Hypothesis

SCRIPTS = ("dom.js", "search.js", "charts.js", "drawings.js", "language.js", "page.js")


def report(hypothesis: "Hypothesis", last: bool = True) -> str:
    """`last`: whether the input that came after this version counts too."""
    return _page(gather(hypothesis, last))


def gather(hypothesis: "Hypothesis", last: bool = True) -> Facts:
    state = hypothesis.state
    past = history.History(state, hypothesis.version, last)
    facts: Facts = {
        "name": state.path.resolve().name,
        "release": __version__,
        "version": past.version,
        "flags": _flags(state),
        "separator": hypothesis.separator,
        "timeline": past.timeline(),
        "count": past.count,
        "tiles": history.tiles(**past.counts(state.settings.input)),
        "notices": past.notices,
        "templates": [],
        "charts": [past.versions(), past.accepted()],
        "classes": {"count": 0, "unit": "", "rows": []},
        "drawings": [],
        "grammar": None,
        **hypothesis.sections(past),
    }
    if isinstance(facts["grammar"], list):
        facts["grammar"] = rules.in_blocks(facts["grammar"])
    facts["charts"] = [chart for chart in facts["charts"] if chart["end"] and chart["points"]]
    facts["notices"] = [*past.waiting(state.settings.input), *facts["notices"]]
    return facts


def _flags(state: State) -> list[str]:
    """The settings of the language that are not the default."""
    flags = []
    for name, value in state.settings.language().items():
        if name != "learner" and value and value != getattr(DEFAULTS, name):
            shown = f"×{len(value)}" if isinstance(value, tuple | list) else str(value)
            flags.append(flag(name) if value is True else f"{flag(name)} {shown}")
    return flags


def _page(facts: Facts) -> str:
    def read(name: str) -> str:
        return files(__name__).joinpath(name).read_text("utf-8")

    def digest(text: str) -> str:
        return b64encode(sha256(text.encode()).digest()).decode()

    style, script = read("page.css"), "\n".join(map(read, SCRIPTS))
    return Template(read("page.html")).substitute(
        style=style,
        style_digest=digest(style),
        script=script,
        script_digest=digest(script),
        facts=orjson.dumps(_printable(facts)).decode().replace("<", "\\u003c"),
    )


def _printable(value: Any) -> Any:
    """With control characters spelled out, as on a terminal: they would hide or reorder text."""
    if isinstance(value, str):
        return escape(value)
    if isinstance(value, dict):
        return {key: _printable(each) for key, each in value.items()}
    return list(map(_printable, value)) if isinstance(value, list | tuple) else value
