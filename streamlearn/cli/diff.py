"""`streamlearn diff`."""

from collections.abc import Iterator

import click

from streamlearn.analysis import diff as comparison
from streamlearn.cli.options import Given, json_option, with_settings
from streamlearn.cli.render import write_json, write_lines
from streamlearn.cli.show import read_hypothesis
from streamlearn.cli.values import Version, Whole
from streamlearn.wording import Facts, counted, indented, quoted

ROOM = 64  # characters for the examples of a class


@click.command()
@with_settings("state", "memory")
@click.option(
    "-n",
    "--count",
    type=Whole(0),
    default=10,
    metavar="N",
    help="Give so many of each sort of change (10); 0 is for all.",
)
@click.option("--classes", is_flag=True, help="Compare only the classes, which is much quicker.")
@json_option
@click.argument("first", type=Version(), metavar="V1")
@click.argument("second", type=Version(), metavar="[V2]", required=False)
def diff(
    given: Given, count: int, classes: bool, as_json: bool, first: int, second: int | None
) -> None:
    """Say what changed from version V1 to V2, by default the last.

    It gives the classes that merged or split, the rules of `show` that came and went, and some
    sentences whose verdict changed.

    \b
    Example:
      streamlearn diff --state my-state 2 3
    """
    new, old = (read_hypothesis(given, version).side() for version in (second, first))
    facts = comparison.diff(old, new, count or None, classes_only=classes)
    if as_json:
        write_json([facts])
    else:
        write_lines(_describe(facts))


def _describe(facts: Facts) -> Iterator[str]:
    rules = facts.get("rules")
    sizes = [f" ({counted(rules[side], 'rule')})" if rules else "" for side in ("before", "after")]
    yield " to ".join(map("version {}{}".format, facts["versions"], sizes))
    sections = {
        "Classes that merged": list(_classes(facts["merged"], "  +  ")),
        "Classes that split": list(_classes(facts["split"], "  /  ")),
        "Rules": list(_rules(rules)) if rules else [],
        "Now accepted": list(map(_sentence, facts.get("now_accepted", ()))),
        "No longer accepted": list(map(_sentence, facts.get("now_rejected", ()))),
    }
    for title, lines in sections.items():
        if lines:
            yield from ["", f"{title}:", *indented(lines)]
    if not any(sections.values()):
        yield from ["", "They have the same rules." if rules else "No class merged or split."]


def _classes(found: Facts, between: str) -> Iterator[str]:
    for each in found["classes"]:
        parts = list(map(_part, each["parts"]))
        if rest := each["part_count"] - len(parts):
            parts.append(f"{rest:,} more")
        if sum(map(len, parts)) + len(between) * len(parts) < 100:
            yield between.join(parts)
        else:
            yield from [parts[0], *(between + part for part in parts[1:])]
    yield from _more(found["count"], found["classes"])


def _part(part: Facts) -> str:
    shown = part["examples"][:]
    while shown[1:] and sum(map(len, shown)) > ROOM:
        shown.pop()
    examples = ", ".join(map(quoted, shown))
    if part["size"] > len(shown):
        examples += f", … {part['size']:,} in all"
    return examples if part["size"] == 1 else f"{{{examples}}}"


def _rules(rules: Facts) -> Iterator[str]:
    yield from (f"  {old} is now {new}" for old, new in rules["renamed"])
    yield from indented(_more(rules["renamed_count"], rules["renamed"]))
    for sign, name in (("-", "removed"), ("+", "added")):
        lines = [*rules[name], *_more(rules[f"{name}_count"], rules[name])]
        yield from (f"{sign} {line}" for line in lines)


def _more(count: int, shown: list[object]) -> list[str]:
    return [f"… and {count - len(shown):,} more"] * (count > len(shown))


def _sentence(one: Facts) -> str:
    text: str = one.get("tree") or one["sentence"]
    return f"{text}  [input #{one['n']}]" if "n" in one else text
