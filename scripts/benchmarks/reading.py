"""The commands that read a state. Each row has the command, what it is set against, and ratios."""

import json
import random

from benchmarks import inputs
from benchmarks.measure import row

FORMATS = ("nltk", "lark", "gbnf", "json", "dot")


def afresh(bench, command, *arguments):
    """As if no reduced grammar had been kept."""

    def forget():
        for path in bench.state.glob("grammar-*"):
            path.unlink()

    return bench.read(command, *arguments, before=forget)


def last_version(bench):
    return json.loads(bench.read("status", "--json").out)["version"]


def grammars(bench):
    """`show` against learning the same input, and then `show` again"""
    cases = [(path.stem, path, ()) for path in bench.files("sentences")]
    for path in bench.files("sentences", ["snips"]):
        sentences = inputs.read(path)
        cases += [
            ("snips, shuffled", bench.write("shuffled", inputs.shuffled(sentences)), ()),
            ("snips, k,l = 1,1", path, ("-k", 1, "-l", 1)),
            ("snips, --caution 3", path, ("--caution", 3)),
            ("snips, characters", bench.write("letters", inputs.characters(sentences[-500:])), ()),
        ]
    for path in bench.files("sentences", ["masc"]):
        longest = sorted(inputs.read(path), key=len)[-3000:]
        cases.append(("masc, longest, k,l = 3,3", bench.write("long", longest), ("-k", 3, "-l", 3)))
    for name, path, flags in cases:
        learning = bench.learn(path, *flags)
        shown = afresh(bench, "show")
        row(name, shown, learning, shown.out.partition("\n")[0].rpartition(", ")[2])
        row("  again", bench.read("show"), learning)


def exports(bench):
    """`export` in each format, with no grammar kept, against learning"""
    for path in bench.files("sentences", ["snips", "tanaka"]):
        learning = bench.learn(path)
        for form in FORMATS:
            row(f"{path.stem}, {form}", afresh(bench, "export", "--format", form), learning)


def diff(bench):
    """a full `diff` to the last version, with no grammar kept, against learning"""
    for path in bench.files("sentences", ["atis", "snips"]):
        learning = bench.learn(path)
        last = last_version(bench)
        for name, version in (("the middle", last // 2), ("the last but one", last - 1)):
            row(f"{path.stem}, from {name}", afresh(bench, "diff", version), learning)


def commands(bench):
    """each command on 20,000 shuffled sentences, against the same on 2,000"""
    for path in bench.files("sentences", ["tanaka"]):
        sentences = inputs.shuffled(inputs.read(path))
        for flags in ((), ("-k", 1, "-l", 1), ("--caution", 3)):
            print(" ", path.stem, *flags)
            small, large = (every_command(bench, sentences, n, flags) for n in (2000, 20_000))
            for name in large:
                row(f"  {name}", large[name], small[name])


def every_command(bench, sentences, count, flags):
    known = bench.write("known", sentences[:count])
    unseen = bench.write("unseen", sentences[-count:])
    fed = " ".join(random.Random(1).choice(sentences[:count]))
    runs = {"learn": bench.learn(known, *flags), "show": afresh(bench, "show")}
    jobs = {
        "check": ["check", unseen],
        "parse": ["parse", bench.write("some", sentences[:100])],
        **{f"export {form}": ["export", "--format", form] for form in FORMATS},
        "generate": ["generate", "-n", 100],
        "generate --shortest": ["generate", "-n", 100, "--shortest"],
        "why, accepted": ["why", "--", fed],
        "why, rejected": ["why", "--", " ".join(fed.split()[::-1])],
        "diff": ["diff", last_version(bench) // 2],
        "report": ["report", "-o", bench.folder / "report.html"],
        "log": ["log"],
        "status": ["status"],
    }
    if not flags:
        jobs["export reductions"] = ["export", "--format", "reductions"]
        jobs["reduce"] = ["reduce", "--max-steps", 1000, bench.folder / "some.txt"]
        jobs["tune"] = ["tune"]
    runs |= {name: bench.read(*job) for name, job in jobs.items()}

    def relearn():
        bench.learn(known, *flags)

    return runs | {"forget": bench.read("forget", "--", fed, before=relearn)}
