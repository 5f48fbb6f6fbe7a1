"""An oracle program: teacher.py GRAMMAR [LOG] [MOOD]. It needs only the grammar's recogniser."""

import json
import sys
from pathlib import Path

from streamlearn.text import ldg
from streamlearn.trees.ldg import Recogniser
from streamlearn.trees.tree import Tree

path, log, mood = [*sys.argv[1:], "", ""][:3]
accepts = Recogniser(ldg.parse(enumerate(Path(path).read_text().splitlines()), path)).accepts

with open(log or "/dev/null", "a", buffering=1) as asked:
    while chunk := sys.stdin.buffer.read1():
        chunk += b"" if chunk.endswith(b"\n") else sys.stdin.buffer.readline()
        for query in map(json.loads, reversed(chunk.splitlines())):
            print(json.dumps([query["words"], query["heads"]]), file=asked)
            member = None if mood == "unsure" else accepts(Tree(query["words"], query["heads"]))
            print(json.dumps({"id": query["id"], "member": member}), flush=True)
