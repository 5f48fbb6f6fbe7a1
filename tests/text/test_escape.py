import json
import unicodedata

from streamlearn.store.events import encode
from streamlearn.text.escape import escape

CONTROLS = "".join(c for c in map(chr, range(0x3000)) if unicodedata.category(c) == "Cc")
HOSTILE = CONTROLS + "\u2028\u202e\u2066"


def test_controls_are_spelled_out_and_other_text_is_left():
    assert escape(HOSTILE).isprintable()
    assert escape("é\x1b[2J 😀") == "é\\x1b[2J 😀"


def test_json_has_no_raw_control_and_the_same_value():
    line = encode([{"sentence": HOSTILE}]).decode()
    assert line[:-1].isprintable() and json.loads(line) == {"sentence": HOSTILE}
