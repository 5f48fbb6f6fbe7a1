"""Make users' text safe for a terminal: no control character reaches it raw."""

import re

# Delete, the C1 controls, the line and paragraph separators, and the marks that reorder text.
_BEYOND_JSON = "\x7f-\x9f\u2028-\u202e\u2066-\u2069"
_UNSAFE = re.compile(f"[\x00-\x1f{_BEYOND_JSON}\ud800-\udfff]")
_UNSAFE_IN_JSON = re.compile(f"[{_BEYOND_JSON}]")
_PLAIN = bytes(range(0x7F))  # far quicker to drop than to search


def escape(text: str) -> str:
    """`text` with each control character spelled out, as in `\\x1b`."""
    if text.isprintable():
        return text
    return _UNSAFE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def escape_json(json: bytes) -> bytes:
    """The same JSON, with the control characters that JSON allows raw escaped too."""
    if json.isascii() and b"\x7f" not in json:
        return json
    if not _UNSAFE_IN_JSON.search(json.translate(None, _PLAIN).decode()):
        return json
    return _UNSAFE_IN_JSON.sub(lambda match: f"\\u{ord(match[0]):04x}", json.decode()).encode()
