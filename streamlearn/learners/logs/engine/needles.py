"""A quick look for any of a few strings."""

import cython


@cython.final
@cython.cclass
class Needles:
    """Each has two characters or more."""

    needles: tuple[str, ...]
    pairs: cython.uchar[16384]  # whether one begins with these two, of each the lowest seven bits

    def __init__(self, *needles: str) -> None:
        self.needles = needles
        for needle in needles:
            self.pairs[(ord(needle[0]) & 127) << 7 | ord(needle[1]) & 127] = True

    def within(self, text: str) -> bool:
        pair: cython.int = 0
        place: cython.Py_ssize_t
        for place in range(len(text)):
            pair = (pair & 127) << 7 | ord(text[place]) & 127
            if self.pairs[pair] and text.startswith(self.needles, place - 1):
                return True
        return False
