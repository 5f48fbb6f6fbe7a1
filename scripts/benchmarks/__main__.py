"""Time streamlearn's commands as whole processes, beside rivals in the same run.

CORPORA is a folder with sentences/NAME.txt (one sentence a line, tokens split by spaces) and
logs/*.txt. The rival is run as `CMD [-k K -l L] FILE`. If the first line that it prints has one
character a sentence, `F` for a failure and `.` otherwise, its verdicts are compared with ours.

    scripts/bench --corpora ~/corpora --rival ./other-learner corpora batch
"""

import argparse
import shlex
import sys
import tempfile
from pathlib import Path

from benchmarks import checking, interfaces, learning, reading
from benchmarks.measure import Bench

PARTS = {
    "small": learning.small,
    "corpora": learning.corpora,
    "variants": learning.variants,
    "batch": learning.batch,
    "converged": learning.converged,
    "endless": learning.endless,
    "scaling": learning.scaling,
    "long": learning.long,
    "logs": learning.logs,
    "templates": learning.templates,
    "check": checking.check,
    "grammars": reading.grammars,
    "exports": reading.exports,
    "diff": reading.diff,
    "commands": reading.commands,
    "interfaces": interfaces.interfaces,
    "latency": interfaces.latency,
}

parser = argparse.ArgumentParser(
    "scripts/bench", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
)
parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)} (default: all)")
parser.add_argument("--corpora", type=Path, help="without it, only generated inputs are timed")
parser.add_argument("--rival", metavar="CMD", type=shlex.split)
parser.add_argument("--runs", type=int, default=1, help="take the best of so many (1)")
parser.add_argument("--patience", type=int, default=120, help="seconds for one process (120)")
parser.add_argument("--only", action="append", metavar="NAME", help="use this corpus; repeatable")
parser.add_argument("--cpu", action="store_true", help="give processor time, for a busy machine")
options = parser.parse_args()
if unknown := set(options.parts) - set(PARTS):
    parser.error(f"there is no part {min(unknown)!r}")

with tempfile.TemporaryDirectory() as folder:
    given = {name: value for name, value in vars(options).items() if name != "parts"}
    bench = Bench(Path(folder), **given)
    for name in options.parts or PARTS:
        print(f"\n{name}: {PARTS[name].__doc__}", flush=True)
        PARTS[name](bench)
sys.exit("the verdicts differ" if bench.disagreed else 0)
