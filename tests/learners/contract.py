"""What each learner is given in the contract suite. A new learner adds a case here."""

import shlex
import sys
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).parent


class Case(NamedTuple):
    learner: str
    flags: tuple  # for `learn`
    first: list[str]  # the input comes in two parts, and the second brings a new version
    second: list[str]
    stray: str  # a line that is not accepted unless it is fed
    probes: list[str]  # not fed, and some of them rejected
    asks: bool = False  # if so, its log depends on where the input paused
    spelled: str = "sentence"  # the field of `generate --json` that `check` reads
    module: str = "streamlearn"


def oracle(*program):
    return "--oracle-exec", shlex.join(map(str, [sys.executable, *program]))


SENTENCES = Case(
    "substitution",
    (),
    ["the dog ran", "the cat ran", "the dog ran", "the dog slept", "the cat slept"],
    ["the old dog ran", "the cow ran", "the hen ran", "the cow slept"],
    "oops",
    ["the old cat slept", "the old old dog ran", "the fox ran", "ran the", "the dog", "a dog ran"],
)
TREES = Case(
    "table",
    ("--trees", "--audit", "auto", *oracle(HERE / "dependency/teacher.py", HERE / "pets.ldg")),
    ["[[the] dog] ran", "[[the] cat] ran", "[[the] dog] ran"],
    ["[[the] [old] dog] slept"],
    "[[the] cat] sang",
    ["[[the] cat] slept", "[[the] [old] cat] ran", "[dog] ran", "ran [[the] dog]"],
    asks=True,
    spelled="tree",
)
LOGS = Case(
    "logs",
    ("--preset", "logs"),
    ["10:00:01 read 12 KB from /srv/a", "10:00:02 read 3 MB from /b", "10:00:03 cache is cold"],
    [f"10:00:0{n} mail for {name} came late" for n, name in enumerate(["ann", "bob", "cyd"])],
    "10:00:09 disk failed",
    ["11:00:00 read 7 B from /c", "11:00:01 mail for zed came late", "11:00:02 cache is warm"],
)
STRINGS = Case(
    "strings",
    ("--strings", *oracle(HERE / "strings/teacher.py")),
    ["1 + 2", "(3)", "1 + 2"],
    ["[4, 5]"],
    "never 6",
    ["(1+20)", "[7]", "[(8), 9 + 1]", "1 +", "(2", "[1 2]"],
    asks=True,
)
CASES = {
    "strings": STRINGS,
    "logs": LOGS,
    "substitution": SENTENCES,
    "k and l": SENTENCES._replace(flags=("-k", 1, "-l", 1)),
    "cautious": SENTENCES._replace(learner="cautious", flags=("--caution", 3)),
    "weighted": SENTENCES._replace(learner="weighted", flags=("--weighted",)),
    "templates": SENTENCES._replace(learner="templates", flags=("--open-classes", 3)),
    "table": TREES,
    "roles": TREES._replace(learner="roles", flags=("--trees", *TREES.flags[3:])),
    "toy": SENTENCES._replace(
        learner="toy", flags=("--learner", "toy"), module="tests.learners.toy"
    ),
}
