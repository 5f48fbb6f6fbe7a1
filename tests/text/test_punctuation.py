import sys
import unicodedata

import pytest
import regex

from streamlearn.settings import Settings, recall
from streamlearn.text.punctuation import PUNCTUATION
from streamlearn.text.tokens import tokenizer

NAMES = "COMMA|FULL STOP|COLON|SEMICOLON|QUESTION MARK|EXCLAMATION MARK|INTERROBANG|ELLIPSIS"


def by_unicode():
    """The rule that punctuation.py states."""
    every = "".join(map(chr, range(sys.maxunicode + 1)))
    found = set(regex.findall(r"[\p{Terminal_Punctuation}\p{Sentence_Terminal}·]", every))
    for mark in regex.findall(r"\p{P}", every):
        name = unicodedata.name(mark, "")
        quotes = regex.match(r"\p{Quotation_Mark}", mark) and not regex.search("SINGLE|APOS", name)
        if quotes or regex.search(rf"\b({NAMES}|PARENTHESIS)\b", name):
            found.add(mark)
    return found


def test_it_has_what_unicodes_properties_give():
    known = {mark for mark in by_unicode() if unicodedata.name(mark, "")}
    assert sorted(known - set(PUNCTUATION)) == []
    assert {unicodedata.category(mark)[0] for mark in PUNCTUATION} <= {"P", "C"}


@pytest.mark.parametrize("mark", "።᠃᙮꓿᱾꛳⳾꧉᭞𑁇")
def test_a_stop_of_any_script_is_peeled_off(mark):
    assert tokenizer(Settings())(f"a b{mark} c{mark}d") == ("a", "b", mark, f"c{mark}d")


def test_a_state_that_names_no_rules_cuts_lines_as_it_always_did():
    assert tokenizer(recall({}, {"tokens": "words"}))("a᠃ b。") == ("a᠃", "b", "。")
    assert tokenizer(recall({}, Settings().language()))("a᠃ b。") == ("a", "᠃", "b", "。")
