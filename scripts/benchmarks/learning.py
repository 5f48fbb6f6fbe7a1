"""The benchmarks of `learn`. Each prints ours, then the rival's, then ours divided by theirs."""

import importlib.util
import itertools
import json
import random
import statistics
import subprocess
import sys
from pathlib import Path

from benchmarks import inputs
from benchmarks.measure import row
from tests.learners.substitution.paper import TABLE_1

SCRIPTS = Path(__file__).resolve().parent.parent
HARD = ("snips", "cogs", "atis", "tanaka", "masc")
LANGUAGES = {"palindromes": inputs.palindrome, "clauses": inputs.clause}


def mean(what, ratios):
    if ratios and None not in ratios:
        print(
            f"  geometric mean of the time ratios, {what}: {statistics.geometric_mean(ratios):.3f}"
        )


def small(bench):
    """the six sentences of the paper's Table 1"""
    bench.race("table 1", bench.write("table", map(str.split, TABLE_1)))


def corpora(bench):
    """each corpus as it is"""
    ratios = {path.stem: bench.race(path.stem, path) for path in bench.files("sentences")}
    hard = [name for name in HARD if name in ratios]
    mean(" ".join(hard), [ratios[name] for name in hard])


def variants(bench):
    """corpora shuffled, with other k and l, and as characters"""
    ratios = []
    for path in bench.files("sentences", HARD[:3]):
        sentences = inputs.read(path)
        shuffled = bench.write("shuffled", inputs.shuffled(sentences))
        characters = bench.write("characters", inputs.characters(sentences[-500:]))
        ratios += [
            bench.race(f"{path.stem}, shuffled", shuffled),
            bench.race(f"{path.stem}, k,l = 0,1", path, "-k", 0, "-l", 1),
            bench.race(f"{path.stem}, k,l = 2,1", path, "-k", 2, "-l", 1),
            bench.race(f"{path.stem}, 500 as characters", characters),
        ]
    mean("all", ratios)


def batch(bench):
    """--batch, against the rival streaming"""
    for path in bench.files("sentences", ["atis"]):
        theirs = bench.rival and bench.time(*bench.rival, path)
        row(path.stem, bench.learn(path, "--batch"), theirs)


def converged(bench):
    """200,000 distinct sentences of a generated language, then one failure"""
    for name, draw in LANGUAGES.items():
        bench.race(name, bench.write(name, [*inputs.distinct(200_000, draw), ["junk"]]))


def endless(bench):
    """ten million distinct accepted sentences under --max-memory 400M, then a new structure"""
    news = ["cancel", "set3", "in", "in4"]
    path = bench.write("endless", itertools.chain(inputs.commands(10_000_147), [news]))
    run = bench.learn(path, "--max-memory", "400M")
    learned = json.loads(run.out.splitlines()[-1]).get("sentence") == " ".join(news)
    row("commands", run, remark=f"the last line was {'learned' if learned else 'NOT LEARNED'}")


def scaling(bench):
    """200,000 distinct sentences, against our own first 20,000"""
    for name, draw in LANGUAGES.items():
        sentences = inputs.distinct(200_000, draw)
        runs = [bench.learn(bench.write(name, sentences[:count])) for count in (200_000, 20_000)]
        row(name, *runs)


def long(bench):
    """sentences of 1,000 tokens, with memory capped at 2 GB"""
    rng = random.Random(1)
    streams = {
        "all different": [[f"w{place}" for place in range(1000)]],
        "two that differ in one word": [
            [word if place == 500 else f"w{place}" for place in range(1000)] for word in "ab"
        ],
        "all the same": [["a"] * 1000],
        "the same, after a and a a": [["a"], ["a", "a"], ["a"] * 1000],
        "three random, of two tokens": [rng.choices("ab", k=1000) for _ in range(3)],
    }
    for path in bench.files("sentences", ["atis"]):
        sentences = inputs.read(path)
        tokens = [token for sentence in sentences for token in sentence]
        streams["random words, after atis"] = [*sentences, rng.choices(tokens, k=1000)]
    for name, sentences in streams.items():
        row(name, bench.learn(bench.write("long", sentences), cap=2 << 30))


def logs(bench):
    """--preset logs on 500,000 whole lines with fresh numbers and ids, against Drain3"""
    if not (messages := bench.files("logs")):
        return
    seeds = sorted(messages[0].parent.glob("*.raw.log"))
    path = bench.folder / "fresh.log"
    with path.open("wb") as file:
        command = [sys.executable, SCRIPTS / "fresh-logs", "--bare", "--lines", "500000", *seeds]
        subprocess.run(command, stdout=file, check=True)
    ours = bench.learn(path, "--preset", "logs")
    if importlib.util.find_spec("drain3"):
        row("logs", ours, bench.time(sys.executable, SCRIPTS / "drain-rival", path))
    else:
        row("logs", ours, remark="(for the rival: .venv/bin/pip install drain3)")


def templates(bench):
    """reading a log's 25,000 templates, against a Python that does nothing"""
    rng = random.Random(1)
    words = ["".join(rng.choices("ghijklmnopqrstuvwxyz", k=7)) for _ in range(20_000)]
    head = ["2025-01-01", "10:00:00", "INFO", "shop.Service:"]
    lines = [[*head, *rng.sample(words, rng.randint(4, 8)), str(n)] for n in range(25_000)]
    row("learn", bench.learn(bench.write("templates", lines), "--preset", "logs"))
    bare = bench.time(sys.executable, "-c", "pass")
    row("check of one line", bench.read("check", bench.write("one", lines[:1])), bare)
    for command in "templates", "show":
        row(command, bench.read(command), bare)
