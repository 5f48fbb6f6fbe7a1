"""Passwords, tokens and keys, known by the name beside them or by their own shape."""

import re
from functools import cache

from streamlearn.learners.logs import lexicon
from streamlearn.learners.logs.engine.matcher import Needles
from streamlearn.learners.logs.spelling import SLOT

_ESCAPED = r"\\{0,7}"  # a quote may be, within JSON
_QUOTE = _ESCAPED + "[\"']"
_NAME = rf"""
    (?: pass(?:word|wd|phrase|code) | secret | token | credentials? | signature | bearer
      | (?:api|access|secret|private|auth|signing|encryption|master|license|session|account
          |client|app|shared|ssh) [_. -]? key
      | (?<![a-z]) (?:pass|pwd|pw|psk|pin|otp|jwt|sig|auth) (?= (?:{_QUOTE})? = | {_QUOTE} : )
    ) (?: [_.-]? (?:key|hash|value|string|id|base) )?
"""
_NEXT_FIELD = rf"""[,;] (?:\s|$|"|[\w.-]+=) | &[\w.-]+= | {_ESCAPED}" (?:[,}}\s]|$) | \\n"""
_VALUE = rf"""
    (?: (?P<quote>{_QUOTE}) (?P<quoted> (?: (?!(?P=quote)) (?:\\++.?|[^\n]) )*+ )
      | \[ (?P<listed> [^\]\n]* )
      | (?P<bare> (?: (?!{_NEXT_FIELD}) \S )+ ) )
"""
_BEFORE_VALUES = (
    rf"{_NAME} (?:{_QUOTE})? [ ]? (?:=>|[=:]) [ ]*",
    rf"(?<!\S) --? [a-z-]{{0,30}}? {_NAME} [ ]+ (?!-)",
    rf"(?: password (?:[ ]is)? | identified[ ]by ) [ ] (?={_QUOTE})",
    rf"authorization (?:{_QUOTE})? [ ]? [=:] [ ]* (?:(?:basic|bearer|digest|negotiate|token)[ ]+)?",
    r"(?<![a-z]) bearer [ ]+ (?= [\w.~+/-]{12} )",
    r"[?&] (?:key|code) =",
    rf"(?<![a-z]) key (?:{_QUOTE})? [=:] [ ]? (?= (?:{_QUOTE})? [a-z\d+/]{{24}} )",
)
_SHAPES = r"""
    (?<=://) (?: [^\s/@:"']* : (?!\d+/) [^\s"]{0,300} | [^\s/@"']+ ) (?=@)
  | (?<=[Cc]ookie[:=]) [ ]? [^\s="]{1,100} = [^\n"]*
  | (?<=[Cc]ookie":) [ ]? " (?:\\.|[^"\n])* "
  | (?: (?<=[ ]-u[ ]) | (?<=--user[ ]) ) [^\s:]+ : \S*[^\s\d]\S*
  | -----BEGIN[ A-Z]*PRIVATE[ ]KEY----- (?s:.*?) (?: -----END[ A-Z]*----- | \Z )
  | (?<![^\n]) (?=.*[a-z]) (?=.*[A-Z]) [A-Za-z\d+/]{60,76} ={0,2} (?![^\n])
  | (?<![\w-]) (?: eyJ[\w-]{8,}\.[\w-]+\.[\w-]* | (?:AKIA|ASIA)[A-Z\d]{16} | AIza[\w-]{30,}
      | (?: gh[pousr]_ | github_pat_ | glpat- | xox[a-z]- | [sr]k_(?:live|test)_ ) [\w-]{10,}
      | (?: npm_ | hf_ | sk- | pypi- ) (?=[\w-]*[A-Z]) [\w-]{20,} )
  | (?<=hooks\.slack\.com/services/) [\w/]+
"""
# Most lines have none of these, and are spared the patterns.
_HAS_NAME = Needles(
    *("pass", "pw", "psk", "pin", "otp", "jwt", "sig", "auth", "secret", "token", "credential"),
    *("key", "bearer", "identified", "code="),
)
_HAS_SHAPE = Needles(
    *("ookie", " -u ", "--user", "-----", "eyJ", "AKIA", "ASIA", "AIza", "glpat-"),
    *("gho_", "ghp_", "ghr_", "ghs_", "ghu_", "_pat_", "xox", "k_live_", "k_test_", "npm_", "hf_"),
    *("sk-", "pypi-", "hooks.slack"),
)
_MAY_HAVE_VALUE = re.compile(
    r"(?:pass|pw|psk|pin|otp|jwt|sig|auth|secret|token|credential|key|code)[\w.-]{0,16} ?[=:\"'\\]"
    r"|bearer|password is |identified by |(?:^| )--?[a-z]"
).search
_NO_SECRETS = frozenset(["", "true", "false", "null", "nil", "yes", "ok", "{", "(null)"])


def hide_secrets(text: str) -> str:
    may_be_base64 = "\n" in text or " " not in text
    if may_be_base64 or _HAS_SHAPE.within(text) or ("@" in text and "://" in text):
        text = _shapes().sub(SLOT, text)
    if _HAS_NAME.within(lower := text.lower()) and _MAY_HAVE_VALUE(lower):
        text = _named().sub(_hidden, text)
    return text


def _hidden(match: re.Match[str]) -> str:
    group = match.lastgroup or ""
    value, start = match[group].lower(), match.start(group) - match.start()
    # `token: expired` says what happened to a secret, and `PWD=/root` is a folder.
    is_folder = value.startswith("/") and match[0].startswith("PWD=")
    is_prose = group == "bare" and match[0][start - 1] == " " and value.strip(".") in _trouble()
    return match[0] if value in _NO_SECRETS or is_folder or is_prose else match[0][:start] + SLOT


@cache
def _named() -> re.Pattern[str]:
    return re.compile(f"(?:{'|'.join(_BEFORE_VALUES)}){_VALUE}", re.VERBOSE | re.IGNORECASE)


@cache
def _shapes() -> re.Pattern[str]:
    return re.compile(_SHAPES, re.VERBOSE)


@cache
def _trouble() -> set[str]:
    return {word for word, traits in lexicon.listed().items() if traits & lexicon.TROUBLE}
