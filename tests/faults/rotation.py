"""`--follow` is killed again and again, while its files are written and rotated."""

import signal
import subprocess
import threading
import time
from collections import Counter
from contextlib import suppress
from itertools import count

from streamlearn.errors import StreamlearnError
from streamlearn.store.state import State
from tests.daemon.rotating import Log
from tests.harness import run, start, until


def following(trial):
    rng, kills = trial.random, trial.size(4, 120)
    logs = [Log(trial.folder / name) for name in ("one.log", "two.log")]
    written, rotations, over = [], Counter(), threading.Event()

    def write():
        for n in count():
            log = rng.choice(logs)
            lines = [f"line{len(written) + i}" for i in range(rng.choice([1, 3, 40]))]
            text = "".join(f"{line}\n" for line in lines)
            log.write(text[: (cut := rng.randrange(len(text)))])
            time.sleep(0.005)
            log.write(text[cut:])
            written.extend(lines)
            if n % trial.size(15, 60) == 0:
                copy, compress = rng.random() < 0.5, rng.random() < 0.3
                log.rotate(copy, compress)
                rotations.update(all=1, copied=copy, compressed=compress)
            if over.is_set():
                return

    def stored():
        with suppress(StreamlearnError), State(trial.state).journal() as journal:
            return journal.head().sentences
        return 0

    def follower(command):
        paths = [log.path for log in logs]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": said}
        return start(command, "--state", trial.state, "--follow", *paths, **quiet)

    def sources():
        return run("status", "--state", trial.state, "--json").json[0]["sources"]

    for log in logs:  # whatever is rotated before a log's first start is not read
        log.write(f"{log.path.stem}\n")
        written.append(log.path.stem)
    writer = threading.Thread(target=write)
    with (trial.folder / "said").open("wb") as said:
        try:
            for turn in range(kills + 1):
                if turn == kills:
                    over.set()
                    writer.join()
                before = stored()
                with follower(rng.choice(["learn", "serve"])) as process:
                    try:
                        if not turn:
                            until(lambda: stored() == len(logs))
                            writer.start()
                        if turn == kills:
                            until(lambda: stored() >= len(written))
                        elif trial.quick or turn % 4:  # the others die while they start
                            until(lambda before=before: stored() > before)
                        time.sleep(rng.random() * 0.2)
                    finally:
                        process.send_signal(signal.SIGKILL)
        finally:
            over.set()
    with State(trial.state).journal() as journal:
        taken = [word for _, run in journal.items() for (word,) in run]
    assert sorted(taken) == sorted(written) and stored() == len(written)
    assert [one["path"] for one in sources()] == [str(log.path) for log in logs]
    assert "warning" not in (trial.folder / "said").read_text()
    return (
        f"after {kills} kills and {rotations['all']} rotations of two files ({rotations['copied']}"
        f" by copying, {rotations['compressed']} compressed), each of {len(written):,} lines was"
        " stored once"
    )
