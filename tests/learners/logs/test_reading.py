"""From bytes to records, and what is shown of them."""

import json

import pytest

from streamlearn.learners.logs.messages import Messages
from streamlearn.learners.logs.secrets import hide_secrets
from streamlearn.learners.registry import kind_of
from streamlearn.settings import Settings
from streamlearn.text.notation import TextReader

SETTINGS = Settings(tokens="log", open_classes=3, max_line=200)
RECORDS = [
    (1, "10:00:00 ERROR boom\njava.io.IOException: x\n\tat a.B.c(B.java:1)\nCaused by: y"),
    (5, " INFO right-aligned"),
    (6, '10:00:01 oops\nTraceback (most recent call last):\n  File "a"\n    f()\nKeyError: 1'),
    (11, "ValueError stands alone"),
    (12, "panic: nil\n\ngoroutine 1 [running]:\nmain.f(0x1)\n\t/a.go:3\nmain.main()\n\t/a.go:9"),
    (19, "get  5%\rget 50%\rget done"),
    (20, "Jan  1 00:00:00 one\n\tat x"),
    (20, "Jan  1 00:00:01 two"),
    (21, "caf\ufffd after a hole"),
    (22, "1\tx\t_\t_\t_\t_\t0\t_\t_\t_"),
    (23, "start " + "x" * 94 + " " + "x" * 95 + " end"),
    (24, "no end"),
]
DATA = (
    "\n".join(text for _, text in RECORDS[:6]).encode()
    + b"\r\nJan  1 00:00:00 one\r\tat x\rJan  1 00:00:01 two\n"
    + b"\0" * 500
    + b"caf\xe9 after a hole\n1\tx\t_\t_\t_\t_\t0\t_\t_\t_\nstart "
    + b"x" * 900
    + b" end\nno end"
)


def reader():
    return TextReader(kind_of(SETTINGS).notation(), SETTINGS)


@pytest.mark.parametrize("size", [1, 2, 7, 64, 10_000])
def test_records_are_the_same_however_the_bytes_come(size):
    read, found = reader(), []
    for chunk in [*(DATA[at : at + size] for at in range(0, len(DATA), size)), b""]:
        numbers, texts, refusals = read.feed(chunk)
        assert not refusals
        found += zip(numbers, texts, strict=True)
    assert found == RECORDS


def test_a_traceback_ends_with_an_exception_of_any_name():
    trace = 'oops\nTraceback (most recent call last):\n  File "a"\n    f()\nStopIteration'
    assert reader().feed(f"{trace}\nnext\nlast\n".encode()).texts == [trace, "next"]


def test_a_pause_lets_the_last_line_go():
    read = reader()
    assert read.feed(b"one\ntwo\n").texts == ["one"] and read.holding
    assert read.pause()[:2] == ([2], ["two"]) and not read.holding


@pytest.mark.parametrize(
    "line",
    [
        "password=SECRET user=ann",
        "DB_PASSWORD: SECRET",
        "pwd=SECRET;server=db",
        "passwd = 'SECRET and more SECRET'",
        '{"apiKey":"SECRET\\"SECRET","a":1}',
        '{"body":"{\\"client_secret\\": \\"SECRET\\"}"}',
        "{'token': 'SECRET'}",
        "secret=a(SECRET),SECRET;:x",
        "run --password SECRET --x",
        "ALTER USER a WITH PASSWORD 'SECRET'",
        "Authorization: Basic SECRET==",
        "sent bearer SECRETSECRET.x",
        "X-Api-Key: SECRET",
        "Cookie: sid=SECRET; b=SECRET",
        "GET /a?access_token=SECRET&b=1",
        "GET /a?b=1&key=SECRET",
        "redis://:SECRET@cache:6379/0",
        "amqp://guest:SECRET/@;SECRET@mq/",
        "https://SECRET@git.example.org/a",
        "curl -u ann:SECRET https://a",
        "saw ghp_SECRETSECRETSECRET here",
        "saw eyJSECRETSECRET.SECRET.SECRET here",
        "AKIASECRETSECRETSECR",
        "mysql -u root -pSECRET db",
        "sshpass -p SECRET ssh a",
        "<password>SECRET</password>",
        '<wsse:Password Type="x">SECRET</wsse:Password>',
        "password SECRET1 for ann",
        "using password SECRET!9",
        "the token is SECRET9a8s7d6f5",
        "DB_PASS: SECRET",
        "GET /a?sessionid=SECRET&b=1",
        "GET /a;jsessionid=SECRET",
        "GET /a?password%3DSECRET",
        "GET /r?u=https%3A%2F%2Fann%3ASECRET%40host",
        "aws_secret_access_key SECRETwJalrXUtnFEMI/K7MDENG",
        "password  =  SECRET",
        "password\tSECRET9",
        "password:\tSECRET",
        'password := "SECRET"',
        "password -> SECRET",
        "('password', 'SECRET')",
        '["--password", "SECRET"]',
        '{"name":"DB_PASSWORD","value":"SECRET"}',
        '{"password":{"old":"SECRET","new":"SECRET"}}',
        '{"passwords":["SECRET"]}',
        '{"secrets":{"db":"SECRET"}}',
        "password_confirmation=SECRET",
        "password1=SECRET",
        "passwordPlain=SECRET",
        "password=b'SECRET SECRET'",
        'password=Some("SECRET SECRET")',
        "user[password]=SECRET",
        "user%5Bpassword%5D=SECRET",
        'env["API_TOKEN"] = "SECRET"',
        "Passwort: SECRET",
        "密码：SECRET",
        "пароль=SECRET",
        "contraseña: SECRET",
        "STRIPE_KEY=SECRET",
        "Ocp-Apim-Subscription-Key: SECRET",
        "ann:SECRET@tcp(db:3306)/x",
        "jdbc:oracle:thin:ann/SECRET@db:1521",
        "redis-cli AUTH SECRET9",
        "requirepass SECRET",
        "Authorization: ApiKey SECRET",
        "{'Authorization': 'Bearer SECRET', 'Cookie': 'a=SECRET'}",
        "COOKIE: a=SECRET",
        "Bearer SECRET9",
        "alter role a password E'SECRET'",
        "IDENTIFIED WITH x BY 'SECRET'",
        "postgres://a:12/SECRET@h/db",
        "https:\\/\\/a:SECRET@h",
        "https://api.telegram.org/bot123456:AASECRETAAAAAAAAAAAAAAAAAAAAAAAAAAAAA/send",
        "saw SG.SECRETaaaaaaaaaaaaaaaaaa.bbbbbbbbbbbbbbbbbbbbbbbbbb",
        "saw hvs.SECRETaaaaaaaaaaaaaaaaaaaaa",
        "saw ya29.SECRETaaaaaaaaaaaaaaaaaa",
        "saw whsec_SECRETaaaaaaaaaaaaaaaaa",
        "hash $2b$12$SECRETaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa",
        "-----BEGIN PGP PRIVATE KEY BLOCK----- SECRET",
        "curl --user=a:SECRET x",
        "password [SECRET] refused",
        'token "SECRET" refused',
        "Password for ann: SECRET7",
        "pass: SECRET7",
        "-----BEGIN RSA PRIVATE KEY-----\nSECRET\n-----END RSA PRIVATE KEY-----",
    ],
)
def test_secrets_are_hidden(line):
    line = line.replace("SECRET", "HUSHED").replace("SECR", "HUSH")
    hidden = hide_secrets(line)
    assert "HUSH" not in hidden and "<*>" in hidden and hide_secrets(hidden) == hidden
    assert "HUSH" not in Messages(SETTINGS).shown(json.dumps({"msg": line}))
    for record in line, json.dumps({"msg": line}):
        assert "HUSH" not in hide_secrets(Messages(SETTINGS).judged(record))


@pytest.mark.parametrize(
    "line",
    [
        "Failed password for ann",
        "refresh token: expired",
        "tokens=5 bypass=on key=users",
        "PWD=/root",
        "login auth=failed signature=invalid",
        "Failed password for ann from 192.0.2.1 port 22 ssh2",
        "password changed for user7",
        "mysql -P3306 -p shop",
        "the token is valid for 5 minutes",
        "fetch https://example.org:8080/@scope/a",
    ],
)
def test_what_only_speaks_of_secrets_stays(line):
    assert hide_secrets(line) == line


def test_a_long_line_of_escapes_is_read_in_one_pass():
    assert hide_secrets('token="' + "\\" * 1_000_000) == 'token="<*>'


@pytest.mark.parametrize(
    ("settings", "record", "judged", "shown"),
    [
        ({}, "\x1b[38:5:1mA\x1b(B\x1b]8;;u\x07 b", "A b", "A b"),
        ({}, "up  5%\rup 50%\rup 99%", "up 99%", "up 99%"),
        ({"field": "m"}, '{"m":"a","x":NaN}', "a", None),
        ({"field": "m"}, '{"m":"a \\ud83d"}', "a ?", None),
        ({"field": "m"}, '{"m":[27,91,109,104,105]}', "hi", '{"m":"hi"}'),
        ({"field": "m"}, "not json", "not json", None),
        ({"field": "m"}, '{"b":1,"a":"x y"}', '\x12a="x y" b=1', None),
        ({"field": "m", "mask": ("^ann",)}, '{"m":"ann left"}', "<*> left", "<*> left"),
        ({"message": "> (.*)"}, "1 > a", "a", None),
        ({"message": "> (.*)"}, "no arrow", "no arrow", None),
        ({"mask": ("<ip>=1.2",)}, "to x1.2y now", "to <ip> now", "to <ip> now"),
        ({"mask_token": ("a+",)}, "aa=ab", "<*>=ab", "<*>=ab"),
        ({"lowercase": True}, "Big Ö", "big ö", None),
    ],
)
def test_what_is_judged_and_what_is_shown(settings, record, judged, shown):
    messages = Messages(Settings(**settings))
    assert messages.judged_all([record]) == [judged]
    assert messages.shown(record) == (shown or record)
