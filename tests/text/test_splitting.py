import pytest

from streamlearn.errors import InputError
from streamlearn.settings import Settings
from streamlearn.text.tokens import tokenizer


@pytest.mark.parametrize(
    ("tokens", "line", "expected"),
    [
        ("words", "is the man hungry?", "is|the|man|hungry|?"),
        ("words", '("Well...") don\'t, 3.5 e-mail #1', '(|"|Well|.|.|.|"|)|don\'t|,|3.5|e-mail|#1'),
        ("words", "¿qué? «oui» 「はい」。", "¿|qué|?|«|oui|»|「|はい|」|。"),
        ("words", " a\tb\u00a0c ", "a|b|c"),
        ("whitespace", " hungry?  (no) ", "hungry?|(no)"),
        ("chars", " a b. ", "a| |b|."),
    ],
)
def test_splitting(tokens, line, expected):
    assert tokenizer(Settings(tokens=tokens))(line) == tuple(expected.split("|"))


@pytest.mark.parametrize("tokens", ["words", "whitespace", "chars"])
def test_a_blank_line_has_no_tokens(tokens):
    assert tokenizer(Settings(tokens=tokens))(" \t ") == ()


def test_case_is_kept_unless_asked():
    assert tokenizer(Settings())("Éa") == ("Éa",)
    assert tokenizer(Settings(lowercase=True))("Éa") == ("éa",)


def test_the_limit_on_tokens():
    assert len(tokenizer(Settings())("a " * 1000)) == 1000
    with pytest.raises(InputError, match="1001 tokens"):
        tokenizer(Settings())("a " * 1001)
