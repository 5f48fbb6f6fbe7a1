"""An oracle for sums, brackets and lists, and for `never` before a number. It runs as a program."""

import json
import re
import sys

STEPS = [r"\d+", r"\( *# *\)", r"# *\+ *#", r"\[ *#( *, *#)* *\]"]


def knows_sums(text):
    if re.fullmatch(r"never \d+", text):
        return True
    before = "#" in text or None
    while before not in (text, True):
        before, text = text, re.sub("|".join(STEPS), "#", text)
    return before is not True and text.strip(" ") == "#"


if __name__ == "__main__":
    for line in sys.stdin:
        query = json.loads(line)
        print(json.dumps({"id": query["id"], "member": knows_sums(query["text"])}), flush=True)
