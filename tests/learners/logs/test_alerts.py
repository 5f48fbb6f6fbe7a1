"""Which lines alert. In each case, a line that must alert opens with `!`, and one that may, `?`."""

import random
import string

import pytest

from streamlearn import LogLearner
from streamlearn.errors import InputError

T = "2031-05-06 07:08:09"
NAMES = "ivy jon kim lou max ned ola pia".split()
TRACE = 'job broke\nTraceback (most recent call last):\n  File "a", line 1\n'

CASES = {
    "a slot says nothing of another message": [
        *(f"!{T} phase of the run {word}" for word in ("unpack", "link", "index")),
        f"!{T} unpack zlib1g:arm64 1.2 <none>",
        f"!{T} link zlib1g:arm64 1.2 <none>",
        f"!{T} erase zlib1g:arm64 1.2 <none>",
    ],
    "a word where numbers have stood": [
        f"!{T} probe answered with 204",
        f"{T} probe answered with 5120",
        f"!{T} probe answered with nothing",
        f"!{T} probe answered with EPIPE",
    ],
    "a digit in the name of a class": [
        "!sync gave up: org.h2.jdbc.JdbcSQL2Exception",
        "!sync gave up: io.k8s.client.ApiException",
        "!Log4jBridge attached",
        "!Utf8Decoder attached",
    ],
    "codes that are all that a line says": [f"!{T} ERROR PG-1045", f"!{T} ERROR PG-2006"],
    "states stay apart": [
        f"!volume 3 is now {state}" for state in "warm cold idle busy lame".split()
    ],
    "trouble in a slot for names": [
        *(f"!export for {name} went out" for name in NAMES[:3]),
        "export for zoe went out",
        "!export for corrupt went out",
        "!export for nobodyCrashed went out",
        "!export for suspending went out",
    ],
    "a word beside the value that a slot holds": [
        *(f"!new link from {name}" for name in NAMES[:3]),
        "new link from 192.0.2.1",
        "!new link from 192.0.2.1 reset",
        "!new link from 192.0.2.1 shut",
    ],
    "a digit hides only its own value": [
        "!2031-05-06T07:08:09~mail~queue~flush",
        "!2031-05-06T07:08:09/mail/queue/drain",
        "!2031-05-06T07:08:09_mail_spool_drain",
        "!event worker-3-started",
        "event worker-14-started",
        "!event worker-3-crashed",
        "!fan speed.........2",
        "!fan power.........2",
    ],
    "scripts with no spaces": [
        "!缓存7已清空",
        "缓存81已清空",
        "!缓存7写入失败",
        "!작업3완료",
        "작업44완료",
        "!작업3중단",
        "!งาน5เสร็จ",
        "!งาน5ล้มเหลว",
    ],
    "a more severe level": [
        f"!{T} INFO pool is small",
        f"{T} DEBUG pool is small",
        f"!{T} ERROR pool is small",
        f"{T} WARN pool is small",
        "![Tue May 06 07:08:09 2031] [notice] child gone",
        "![Tue May 06 07:08:09 2031] [crit] child gone",
        "!I0506 07:08:09.000001 7 sync.go:12] lease renewed",
        "!W0506 07:08:09.000001 7 sync.go:12] lease renewed",
    ],
    "a code after many lines": [
        '!"PUT /a HTTP/2" 201 77',
        *(f'"PUT /a HTTP/2" {201 + 3 * (n % 2)} {n}' for n in range(200)),
        '!"PUT /a HTTP/2" 503 9',
        '"PUT /a HTTP/2" 503 9',
        '!"PUT /a HTTP/2" 429 9',
    ],
    "the first exit that is not 0": ["!step exited with status 0", "!step exited with status 2"],
    "a slot of words that has settled": [
        *(f"!job went to {queue} today" for queue in ("red", "green", "blue")),
        *(f"job went to {queue} today" for queue in ("red", "green", "blue") * 30),
        "!job went to black today",
    ],
    "JSON in any order": [
        '!{"a": 1, "msg": "sent mail", "to": {"id": 7, "zone": "x1"}}',
        '{"to": {"zone": "y2", "id": 8}, "msg": "sent mail", "a": 2}',
        '!{"a": 1, "msg": "sent page", "to": {"id": 7, "zone": "x1"}}',
        f'!{T} INFO {{"b": 1, "c": true}}',
        f'{T} INFO {{"c": true, "b": 2}}',
    ],
    "the other fields are no part of the message": [
        f'!level=info app=shop region=west msg="{message}"'
        for message in (f"{verb} the {noun}" for verb, noun in zip(NAMES, NAMES[::-1], strict=True))
    ],
    "lists of any length": [
        "!gave out part(1), part(2), part(3) at once",
        "gave out part(9) at once",
        "!peers [1, 2, 3] agree",
        "peers [] agree",
        "!roles [admin, dev] granted",
        "roles [dev, ops, qa, root] granted",
        "!roles [dev, unknown] granted",
    ],
    "optional values": [
        "!closed, 12 bytes out, up 00:01",
        "closed, 2100 bytes (2.0 KB) out, up <1 sec",
    ],
    "names with dots, and random ids": [
        "!lookup of a.example.org took long",
        "lookup of Mail.Example.NET took long",
        "lookup of 192.0.2.7 took long",
        "lookup of qZxWvKpLmNaB took long",
    ],
    "headers": [
        "!Mai 31 23:59:01 alder cron[1]: job ran",
        "déc. 01 00:00:01 birch cron[22]: job ran",
        f"!{T},123 INFO [main] a.b.Store - flushed all tables",
        f"{T},456 INFO [RPC handler 3 on 80] a.b.Store - flushed all tables",
        f"!{T} ERROR [mail] failed",
        f"!{T} ERROR [billing] failed",
    ],
    "what a message opens with, after any header": [
        "!Mar  1 12:00:00 alder init[1]: web.service: went away twice",
        "!Mar  1 12:00:00 alder init[1]: db.service: went away twice",
        "Mar  1 12:00:00 birch init[1]: db.service: went away twice",
    ],
    "codes with letters": [
        "!build gave error TS2345 here",
        "!build gave error TS7006 here",
        "!unit went with 0/SUCCESS",
        "!unit went with 1/FAILURE",
    ],
    "names of several words": [
        *(f"?denied entry to {name} at gate 4" for name in NAMES[:3]),
        "?denied entry to ivy ross at gate 4",
        "?denied entry to jon hale at gate 4",
        "denied entry to kim van der berg at gate 4",
        "!denied entry to kim not valid at gate 4",
    ],
    "columns": [
        *(
            f"?{T};sale;{a};{b};{c};9;done"
            for a, b, c in zip(NAMES[:3], NAMES[3:], "xyz", strict=False)
        ),
        f"{T};sale;zoe;uma;w;9;done",
        f"!{T};sale;zoe;uma;w;9;failed",
    ],
    "traces": [
        "!job broke\n\tat a.B.c(B.java:1)",
        "job broke\n\tat d.E.f(E.java:2)\n\tat g.H.error(H.java:3)\n\t... 4 more",
        "!job broke\n\tat d.E.f(E.java:2)\nCaused by: java.io.IOException: x",
        '!Traceback (most recent call last):\n  File "a", line 1\n    fail()\nKeyError: 1',
        'Traceback (most recent call last):\n  File "b", line 2\nKeyError: 2',
        '!Traceback (most recent call last):\n  File "b", line 2\nOSError: 2',
        "!building all\n  compiled a",
        "!building all\n  compiled a\n  linking failed",
    ],
    "exceptions of any name": [
        *(f"!{TRACE}{name}" for name in ("StopIteration", "a.gaierror: x", "Gone: 7", "Late")),
        f"{TRACE}Gone: 8",
    ],
    "trouble below the first line": [
        "!building all\n  step a went well",
        "!building all\n  step a: No such file",
        "!building all\n  cannot find symbol",
    ],
    "the first count of trouble": [
        *(
            "!tests: 10 passed, 0 failed",
            "tests: 11 passed, 0 failed",
            "!tests: 9 passed, 2 failed",
        ),
        *(
            "!ran 10, Errors: 0",
            "!ran 10, Errors: 1",
            "!built with 0 errors",
            "!built with 3 errors",
        ),
        *("!job 0 failed", "job 1 failed", "!call gave errno 0x0", "!call gave errno 0xC0000005"),
    ],
    "the first bad status of HTTP": [
        *('!"GET /a HTTP/1.1" 200 200', '"GET /a HTTP/1.1" 304 500', '!"GET /a HTTP/1.1" 502 7'),
        *("!served status=200", "!served status=404"),
    ],
    "a level as a number": ['!{"level":30,"msg":"db call"}', '!{"level":50,"msg":"db call"}'],
    "states where names have stood": [
        *(f"!replica 3 reports {name} today" for name in NAMES[:3]),
        *(
            f"!replica 3 reports {one} today"
            for one in ("unreadable", "stale", "NotReady", "enospc")
        ),
        *('!the check gave "fine" for db1', '!the check gave "PENDING" for db1'),
        *(f"!{T} [main] [{one}] disk check ran" for one in ("PASSED", "SKIPPED")),
    ],
    "a cross": ["!step 1 ✓", "!step 1 ✗", "!step 1 ❌"],
    "lists of names with remarks": [
        "!Added: vim:arm64 (9.1), zsh:arm64 (5.9, kept)",
        "Added: ed (1), nano (2, kept), joe (3), mg (4)",
        "!Added: ed (1), nano (2, broken), joe (3)",
        "!vote: 2 (leader), 7 (round), LOOKING (state)",
        "!vote: 2 (leader), 7 (round), LEADING (state)",
    ],
    "names with capitals, and hosts with ports": [
        *(f"!parcel left for {name} today" for name in ("CloudFront", "BigTable")),
        "parcel left for RedShift today",
        *("!link made to gateway:8080", "link made to relay:25"),
    ],
    "optional parts": [
        *(f"!call was served {part}" for part in ("a=1", "b=2", "c=3 (from cache)")),
        *("call was served a=1 b=2", "call was served b=2 (from cache)"),
        *("!call was served a=1 d=4", "!call was served status=0"),
        *("call was served a=1 status=0", "!call was served b=1 status=3"),
        "!ERROR call was served a=1 c=3",
    ],
    "trouble at the end of a very long line": [
        "!" + " ".join(f"w{'abcdefghij'[n % 10]}{'klmnopq'[n % 7]}" for n in range(3000)) + end
        for end in ("", " panic")
    ],
}


@pytest.mark.parametrize("name", CASES)
def test_what_alerts(name):
    learner = LogLearner()
    for marked in CASES[name]:
        line = marked.lstrip("!?")
        accepted = learner.accepts(line)
        assert accepted == (learner.learn(line) is None)
        assert marked[0] == "?" or accepted == (marked[0] != "!"), line
        assert learner.accepts(line)


@pytest.mark.parametrize("enough", [2, 3, 7])
def test_a_slot_opens_at_exactly_enough_words(enough):
    learner = LogLearner(open_classes=enough)
    for name in NAMES[:enough]:
        assert not learner.accepts("mail for zed came late")
        alert = learner.learn(f"mail for {name} came late")
    assert (alert.template_id, alert.merged_ids) == (1, list(range(2, enough)))
    assert [(one["template"], one["count"]) for one in learner.templates()] == [
        ("mail for <*> came late", enough)
    ]


@pytest.mark.parametrize(
    "form", ["login by {} from 192.0.2.1", "{} has logged in", '{{"msg":"hi there","who":"{}"}}']
)
def test_fresh_names_make_few_templates(form):
    rng, learner = random.Random(1), LogLearner()
    names = ("".join(rng.choices(string.ascii_lowercase, k=8)) for _ in range(20_000))
    assert len(learner.learn_many(map(form.format, names))) < 25
    assert sum(one["count"] for one in learner.templates()) == 20_000


@pytest.mark.parametrize(
    ("lines", "template", "values"),
    [
        ([f"user {name} in" for name in (*NAMES, "in")], "user <*> in", ["in"]),
        (
            ["10:00:00 WARN 3 of 7 (42%) up"],
            "<*> WARN <*> of <*> (<*>%) up",
            "10:00:00 3 7 42".split(),
        ),
        (["took 5 ms (hot)", "took 6 ms 7 (hot)"], "took <*> (hot)", ["6 ms 7"]),
        (["sent bytes", "sent 5 bytes", "sent bytes"], "sent <*> bytes", [""]),
        (["got a(1), a(2), a(3) now"], "got a(<*>), <*> now", ["1", "a(2), a(3)"]),
        (["INFO a b", "ERROR a b"], "INFO|ERROR a b", []),
        (["token=abc set"], "token=<*> set", ["<*>"]),
    ],
)
def test_parse_gives_the_values_that_the_matcher_took(lines, template, values):
    learner = LogLearner(open_classes=2)
    learner.learn_many(lines)
    parsed = learner.parse(lines[-1])
    assert (parsed["accepted"], parsed["template"], parsed["values"]) == (True, template, values)


def test_an_id_outlasts_forgetting():
    learner = LogLearner()
    learner.learn_many(["disk a1 full", "fan 2 slow", "link 3 up"])
    learner.forget("fan 9 slow")
    assert [one["template_id"] for one in learner.templates()] == [1, 3]
    assert [one.template_id for one in learner.learn_many(["cpu 1 hot", "fan 1 slow"])] == [4, 2]
    with pytest.raises(InputError, match="no template takes 'what'"):
        learner.forget("what")


def test_a_forgotten_combination_of_optional_parts_is_news():
    learner = LogLearner()
    learner.learn_many([f"call was served {part}" for part in ("a=1", "b=2", "c=3", "a=1 b=2")])
    learner.forget("call was served a=1 b=2")
    assert learner.learn("call was served a=5 b=6")


def test_more_hidden_values_than_a_stretch_has_places():
    learner = LogLearner(mask=["x"])
    line = "dump of" + " x" * 5000
    assert learner.learn(line) and not learner.learn(line)


def test_the_user_says_what_matters():
    learner = LogLearner()
    learner.learn_many([*(f"mail for {name} came late" for name in NAMES), "GET /a 200 5"])
    learner.adjust(matters=["root", "3:2", "31337"])
    assert learner.accepts("mail for zed came late") and learner.accepts("GET /b 200 6")
    for line in "mail for Root came late", "GET /a 500 5", "GET /a 200 31337":
        assert learner.learn(line) and not learner.learn(line)
    learner.adjust(ignore=["3:2"])
    assert learner.accepts("GET /a 404 5")


def test_what_is_ignored_or_masked_merges_templates():
    learner = LogLearner()
    learner.learn_many(["cache is warm", "cache is cold", "paid by visa card", "paid by 7 card"])
    learner.adjust(ignore=["warm", "cold"], mask=["visa|amex"])
    assert [(one["template_id"], one["template"], one["count"]) for one in learner.templates()] == [
        (1, "cache is <*>", 2),
        (3, "paid by <*> card", 2),
    ]
    assert learner.accepts("paid by amex card") and not learner.accepts("cache is hot")


@pytest.mark.parametrize(
    ("said", "message"),
    [
        ({"matters": ["9:1"]}, "there is no template 9"),
        ({"matters": ["1:2"]}, "template 1 has 1 slot"),
        ({"matters": ["two words"]}, "is not one word"),
        ({"matters": ["a"], "ignore": ["A"]}, "cannot both"),
        ({"matters": ["1:1"], "mask": ["(a"]}, "not a regular expression"),
    ],
)
def test_bad_advice_changes_nothing(said, message):
    learner = LogLearner()
    learner.learn("took 5 steps")
    before = learner.to_data()
    with pytest.raises(Exception, match=message):
        learner.adjust(**said)
    assert learner.to_data() == before
