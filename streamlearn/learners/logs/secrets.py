"""Passwords, tokens and keys, known by the name beside them or by their own shape.

A *named* secret is one of `_BEFORE_VALUES` and then a `_VALUE`. Hiding is idempotent. The patterns
are slow, so the needles and `_MAY_HAVE_VALUE` spare most lines: a new form must pass those too.
"""

import re
from functools import cache

from streamlearn.learners.logs import lexicon
from streamlearn.learners.logs.engine.matcher import Needles
from streamlearn.learners.logs.spelling import SLOT

_ESCAPED = r"\\{0,7}"  # a quote may be, within JSON
_QUOTE = _ESCAPED + "[\"']"
_FOREIGN = "kennwort", "contraseña", "senha", "mot de passe", "пароль", "密码", "密碼", "パスワード"
_PASSWORD = rf"(?: pass(?:wor[dt]|wd|phrase|code) | {'|'.join(map(re.escape, _FOREIGN))} )"
_NAME = rf"""
    (?: {_PASSWORD} s? | secrets? | token | credentials? | signature | bearer | requirepass
      | (?:api|access|secret|private|auth|signing|encryption|master|license|session|account
          |client|app|shared|ssh|subscription) [_. -]? key
      | sess(?:ion)?id (?==(?!0x)) | (?<=[a-z]_) (?:pass|pwd|(?-i:KEY))
      | (?<![a-z]) (?:pass|pwd|pw|psk|pin|otp|jwt|sig|auth) (?= (?:{_QUOTE})? = | {_QUOTE} : )
    ) (?: [_.-]? (?:key|hash|value|string|id|base|plain|text|confirm(?:ation)?|new|old|\d) )?
"""
_IS = rf"(?:{_QUOTE})? (?:\]|%5D)? [ \t]* (?:=>|->|:=|[=:：]|%3D) [ \t]*"
_UNLIKE_A_WORD = r"(?= [^\s<]{0,60}? [a-z] [\d!@#$%^*+] | \d+[a-z]\S{3} )"
_NEXT_FIELD = rf"""[,;] (?:\s|$|"|[\w.-]+=) | &[\w.-]+= | {_ESCAPED}" (?:[,}}\s]|$) | \\n"""
_VALUE = rf"""
    (?: (?: [benru] | \w{{1,20}}\( )? (?P<quote>{_QUOTE})
        (?P<quoted> (?: (?!(?P=quote)) (?:\\++.?|[^\n]) )*+ )
      | \[ (?P<listed> [^\]\n]* )
      | \{{ (?P<nested> (?: [^{{}}\n]++ | \{{ [^{{}}\n]*+ \}} )++ )
      | (?P<bare> (?: (?!{_NEXT_FIELD}) \S )+ ) )
"""
_BEFORE_VALUES = (
    rf"{_NAME} {_IS}",
    rf"(?: {_PASSWORD} s? | secrets | credentials? ) (?: \.[\w-]+ ){{1,12}} =",  # nested in JSON
    rf"(?<!\S) --? [a-z-]{{0,30}}? {_NAME} [ ]+ (?!-)",
    # A pair, the arguments of a command as a list, and a variable as a `name` and a `value`.
    rf"(?: [(\[] {_QUOTE} | {_QUOTE} -- ) [\w-]{{0,30}}? {_NAME} {_QUOTE} , [ ]? (?={_QUOTE})",
    rf"{_NAME} (?:{_QUOTE})? ,? [ ]? (?:{_QUOTE})? value {_IS}",
    rf"(?: {_PASSWORD} | secret | token ) (?:[ ]is)? [ ] (?= e?{_QUOTE} | \[ )",
    rf"identified (?:[ ]with[ ]\w+)? [ ]by[ ] (?={_QUOTE})",
    rf"(?: {_NAME} | (?-i:\bAUTH) ) (?:[ ]is)? [ \t]+ (?![\w.-]+=|/) {_UNLIKE_A_WORD}",
    rf"{_PASSWORD} [ ]for[ ] (?:user[ ])? [^\s:]+ : [ ] {_UNLIKE_A_WORD}",
    rf"\b (?:pass|pwd|pw) : [ ] {_UNLIKE_A_WORD}",
    r"(?: requirepass | secret_access_key ) [ \t]+",
    rf"authorization {_IS} (?: (?!basic\b|bearer\b) [a-z]+ [ ] (?=[\w+/=]{{12}})"
    r" | (?:basic|bearer|digest|negotiate|token|apikey) [ ]+ )?",
    r"(?<![a-z]) bearer [ ]+ (?= [\w.~+/-]{12} )",
    r"[?&] (?:key|code) =",
    rf"(?<![a-z]) key (?:{_QUOTE})? [=:] [ ]? (?= (?:{_QUOTE})? [a-z\d+/]{{24}} )",
    r"(?: \b(?:mysql|mariadb)\w* (?:[ ]\S+){0,8}? [ ](?-i:-p)(?![ ]) | sshpass[ ]-p[ ]? )",
)
_NAMED = f"(?:{'|'.join(_BEFORE_VALUES)}){_VALUE}"
_ELEMENT = rf"(?P<tag> < [\w:.-]{{0,40}}? {_NAME} (?:[ ][^<>]{{0,200}})? > ) [^<]+ (?=</)"
_PREFIXES = (
    *("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "whsec_", "hvs.", "ya29."),
    *("xoxa-", "xoxb-", "xoxp-", "xoxr-", "xoxs-", "sk_live_", "sk_test_", "rk_live_", "rk_test_"),
)
_SHORT_PREFIXES = "npm_", "hf_", "sk-", "pypi-", "SG."  # ordinary names have these too
_SHAPES = rf"""
    (?: (?<=://) | (?<=:\\/\\/) )
        (?: [^\s/@:"']* : (?!\d+/(?:\S*/)?@) [^\s"]{{0,300}} | [^\s/@"']+ ) (?=@)
  | (?<=%3A%2F%2F) (?: (?!%2F) [^\s&"] ){{1,300}} (?=%40)
  | (?<![^\s="']) [\w.-]+ : [^\s"]{{1,300}} (?=@(?:tcp|unix)\() | (?<=:thin:) [^\s@]+ (?=@)
  | (?<=(?i:cookie)[:=]) [ ]? [^\s="]{{1,100}} = [^\n"]*
  | (?<=(?i:cookie)["']:) [ ]? (?: " (?:\\.|[^"\n])* " | ' [^'\n]* ' )
  | (?: (?<=[ ]-u[ ]) | (?<=--user[ =]) ) [^\s:]+ : \S*[^\s\d]\S*
  | -----BEGIN[ A-Z]*PRIVATE[ ]KEY[ A-Z]*----- (?s:.*?) (?: -----END[ A-Z]*----- | \Z )
  | (?<![^\n]) (?=.*[a-z]) (?=.*[A-Z]) [A-Za-z\d+/]{{60,76}} ={{0,2}} (?![^\n])
  | (?<![\w-]) (?: eyJ[\w-]{{8,}}\.[\w-]+\.[\w-]* | (?:AKIA|ASIA)[A-Z\d]{{16}} | AIza[\w-]{{30,}}
      | (?:{"|".join(map(re.escape, _PREFIXES))}) [\w.-]{{10,}}
      | (?:{"|".join(map(re.escape, _SHORT_PREFIXES))}) (?=[\w-]*[A-Z]) [\w-]{{20}} [\w.-]* )
  | \$ (?:2[aby]|[56y]|argon2id?) \$ [\w$./+=,]{{20,}}
  | (?<=hooks\.slack\.com/services/) [\w/]+ | (?<=/bot) \d+ : [\w-]{{30,}}
"""
_STEMS = (
    *("pass", "pw", "psk", "pin", "otp", "jwt", "sig", "auth", "secret", "token", "credential"),
    *("key", "sessid", "sessionid", "code=", *_FOREIGN),
)
_PHRASES = "bearer", "identified", "mysql", "mariadb"
_HAS_NAME = Needles(*_STEMS, *_PHRASES)
_HAS_SHAPE = Needles(
    *("ookie", "OOKIE", " -u ", "--user", "-----", "eyJ", "AKIA", "ASIA", "AIza", "hooks.slack"),
    *("/bot", "%40", "@tcp(", "@unix(", ":thin:", "$2", "$5$", "$6$", "$y$", "$argon"),
    *_PREFIXES,
    *_SHORT_PREFIXES,
)
_MAY_HAVE_VALUE = re.compile(
    rf"(?:{'|'.join(_STEMS)})(?:[\w.-]{{0,20}}[ \t]*[^\w\s,.]|\w*(?: is)?[ \t]+\S*\d)"
    rf"|code=|passw|requirepass|_key|(?:token|secret) is |(?:^| )--?[a-z]|{'|'.join(_PHRASES)}"
).search
_NO_SECRETS = frozenset(["", "true", "false", "null", "nil", "yes", "ok", "{", "(null)"])
_IS_CHECKED = re.compile(r"auth|sig|token", re.IGNORECASE).match


def hide_secrets(text: str) -> str:
    may_be_base64 = "\n" in text or " " not in text
    if may_be_base64 or _HAS_SHAPE.within(text) or ("@" in text and "/" in text):
        text = _compiled(_SHAPES, 0).sub(SLOT, text)
    if _HAS_NAME.within(lower := text.lower()) and _MAY_HAVE_VALUE(lower):
        if "</" in text:
            text = _compiled(_ELEMENT).sub(rf"\g<tag>{SLOT}", text)
        text = _compiled(_NAMED).sub(_hidden, text)
    return text


def _hidden(match: re.Match[str]) -> str:
    group = match.lastgroup or ""
    value, before = match[group].lower(), match.string[match.start() : match.start(group)]
    # `token: expired` and `auth=failed` say what became of a secret, and `PWD=/root` is a folder.
    is_folder = value.startswith("/") and before == "PWD="
    may_be_outcome = (group == "bare" and before.endswith(" ")) or _IS_CHECKED(before)
    is_outcome = may_be_outcome and value.strip(".") in lexicon.trouble()
    return match[0] if value in _NO_SECRETS or is_folder or is_outcome else before + SLOT


@cache
def _compiled(pattern: str, flags: int = re.IGNORECASE) -> re.Pattern[str]:
    return re.compile(pattern, re.VERBOSE | flags)
