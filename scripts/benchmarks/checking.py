"""`check` against general parsers that are given our exports. Run as a module, it is the parser."""

import json
import subprocess
import sys

from benchmarks import inputs
from benchmarks.measure import row
from tests.harness import COMMAND

FORMATS = {"llguidance": "gbnf", "nltk": "nltk", "lark": "lark"}
PATIENCE = 20  # seconds for a parser; it only has to be seen to be slower


def check(bench):
    """unseen sentences, against parsers of the exported grammar"""
    for path in bench.files("sentences", ["atis"]):
        sentences = inputs.read(path)
        race(bench, "atis, raw", sentences[:100], sentences[100:], list(FORMATS), "--raw")
        # Most of those are refused for an unknown token, which is no work for any parser.
        splices = inputs.splices(sentences[:100], 20_000)
        race(bench, "splices, raw", sentences[:100], splices, list(FORMATS), "--raw")
    for path in bench.files("sentences", ["scan", "babi", "cogs", "atis"]):
        sentences = inputs.shuffled(inputs.read(path))
        race(bench, f"{path.stem}, reduced", sentences[:1000], sentences[1000:], ["lark"])


def race(bench, name, known, others, parsers, *flags):
    seen = set(map(tuple, known))
    unseen = [s for s in dict.fromkeys(map(tuple, others)) if s not in seen][:20_000]
    bench.learn(bench.write("known", known))
    probes = bench.write("unseen", unseen)
    ours = bench.read("check", "--json", probes)
    verdicts = [str(json.loads(line)["accepted"]) for line in ours.out.split("\n")[:-1]]
    for parser in parsers:
        grammar = bench.folder / "grammar"
        with grammar.open("wb") as file:
            export = [*COMMAND, "export", "--state", bench.state, "--format", FORMATS[parser]]
            subprocess.run([*export, *flags], stdout=file, check=True)
        command = sys.executable, "-m", __name__, parser, grammar, probes
        theirs = bench.time(*command, patience=PATIENCE)
        answers = theirs.out.split("\n")[:-1]
        same = all(a in (b, "failed") for a, b in zip(answers, verdicts, strict=False))
        remark = f"{len(answers) - answers.count('failed')} of {len(verdicts)} answered"
        row(f"{name}, {parser}", ours, theirs, f"{remark}, {bench.agreement(same)}")


def parse(parser, grammar, probes):
    from tests.grammar import consumers

    with open(grammar, encoding="utf-8") as file:
        accepts = getattr(consumers, f"by_{parser}")(file.read())
    with open(probes, encoding="utf-8") as file:
        for line in file:
            try:
                print(accepts(line.split() if parser == "nltk" else line.strip()), flush=True)
            except AssertionError:  # llguidance ran into one of its limits
                print("failed", flush=True)


if __name__ == "__main__":
    parse(*sys.argv[1:])
