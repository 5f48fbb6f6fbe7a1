"""The report's facts, and the page in a real browser."""

import pytest

from streamlearn.analysis.report import gather, history, report
from streamlearn.learners.registry import open_hypothesis
from tests.analysis.states import learned, taught
from tests.browser import CHROMIUM, chromium, opened
from tests.languages import orders, requests
from tests.learners.dependency.paper import EXAMPLE_1, SAMPLE_4, grammar, sample
from tests.learners.substitution.streams import random_stream
from tests.reference import PlainGrammar

AWKWARD = [
    "</script><script>alert(1)</script>",
    "<img/src=x/onerror=alert(2)>",
    "<!--<script>",
    "&amp;",
    "$facts${script}",
    "\\u003c\"'`",
    "שלום",
    "w" * 300,
]


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("chromium is not installed")
    with chromium() as running:
        yield running


@pytest.fixture
def show(browser, tmp_path):
    def page(state, version=None, **more):
        (tmp_path / "report.html").write_text(
            report(open_hypothesis(state, version), version is None), "utf-8"
        )
        return opened(browser, tmp_path / "report.html", **more)

    return page


def split(lines):
    return [tuple(line.split()) for line in lines]


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def chart(facts, title):
    return next(each["points"] for each in facts["charts"] if each["title"] == title)


@pytest.mark.parametrize("seed", range(10))
def test_growth_and_evidence_are_those_of_the_plain_graph(tmp_path, seed):
    stream, k = random_stream(seed), seed % 2
    facts = gather(open_hypothesis(learned(tmp_path / "state", stream, tokens="chars", k=k)))
    growth, last = chart(facts, "Largest class"), facts["timeline"]["rows"][-1]["n"]
    for n in range(1, last + 1):
        largest = max(map(len, PlainGrammar(stream[:n], k).component.values()))
        assert max(1, *(size for at, size in growth if at <= n)) == largest
    for row in facts["classes"]["rows"]:
        for text, (own, other) in row["members"]:
            assert own[2] == text and own[1::2] == other[1::2]
            for label, *parts in own, other:
                assert tuple("".join(parts)) == stream[int(label[1:]) - 1]
    assert not any("\0" in why["sentence"] or not why["accepted"] for why in facts["drawings"])


def test_a_long_history_is_thinned(tmp_path, monkeypatch):
    monkeypatch.setattr(history, "VERSIONS", 4)
    monkeypatch.setattr(history, "POINTS", 5)
    facts = gather(open_hypothesis(learned(tmp_path / "state", [(f"w{n}",) for n in range(40)])))
    assert [row["version"] for row in facts["timeline"]["rows"]] == [1, 2, 39, 40]
    curve = chart(facts, "Learning curve")
    assert len(curve) <= 7 and (curve[0], curve[-1]) == ((0, 0), (40, 40))
    assert chart(facts, "Foreseen") == [(10, 0), (20, 0), (30, 0), (40, 0)]


def test_reading_the_page(show, state):
    with show(learned(state, orders(300))) as page:
        assert page.locator(".notice li").count() == 3
        assert page.locator(".plot .line").count() == 4
        reading = page.locator(".reading").first
        assert reading.inner_text().endswith("at #300")
        page.locator(".plot svg").first.hover(position={"x": 20, "y": 50})
        assert reading.inner_text() == "0 versions at #0"

        for button in page.locator("#derivations .chip").all()[:3]:
            button.click()
            words = page.locator("#derivations .word").all_text_contents()
            assert " ".join(words).startswith(button.inner_text().rstrip("…"))
            assert page.locator("#derivations text.step").count() == page.locator(".reason").count()

        classes = page.locator("#classes")
        classes.get_by_role("searchbox").fill("Thrice")
        assert classes.locator(".row mark").first.inner_text() == "thrice"
        chip = classes.locator(".row .chip").nth(1)
        chip.click()
        assert classes.locator(".row mark").first.inner_text() == chip.inner_text()
        classes.get_by_role("searchbox").fill("no such thing")
        assert classes.get_by_role("status").inner_text().startswith("0 of ")

        versions = page.locator("#versions")
        shown = versions.locator(".row").count()
        versions.get_by_role("button", name="Show more").click()
        assert versions.locator(".row").count() > shown
        versions.get_by_role("combobox").select_option("unknown token")
        assert set(versions.locator(".tag").all_text_contents()) == {"unknown token"}


def test_users_text_stays_text(show, tmp_path):
    lines = [f"say {token} now" for token in [*AWKWARD, "\x1b[2J\u202e"]] + ["go <!--<script>"]
    state = learned(tmp_path / "<b>state", split(lines), tokens="whitespace")
    with show(state, width=360, color_scheme="dark") as page:
        assert page.locator("h1").inner_text() == "<b>state"
        page.locator("#versions").get_by_role("button", name="Show more").click()
        for section in ("#versions", "#derivations"):
            text = page.locator(section).text_content()
            assert AWKWARD[1] in text and "\u202e" not in text
        text = page.locator("#versions").text_content()
        assert all(token in text for token in [*AWKWARD, "\\x1b[2J\\u202e"])
        assert (page.locator("script").count(), page.locator("img").count()) == (2, 0)
        assert fits(page)


@pytest.mark.parametrize(
    "stream, settings, drawn",
    [
        (requests(150, names=12), {"caution": 3}, ".joint"),
        (split(f"user u{c} left the house" for c in "abcde"), {"open_classes": 3}, ".word.fresh"),
        (split(["stop", "go", "go stop", "go go"]), {"k": 1}, ".word"),
        ([tuple("c"), tuple("a cb")], {"tokens": "chars"}, ".word.fresh"),
    ],
    ids=["cautious", "open classes", "marks", "chars"],
)
def test_other_learners(show, state, stream, settings, drawn):
    with show(learned(state, stream, **settings), width=360) as page:
        page.locator("#derivations .chip").last.click()
        assert page.locator(f"#derivations {drawn}").count()
        assert page.locator("#classes .evidence").count() and fits(page)
        assert "\\x00" not in page.locator("main").text_content()


def test_trees(show, state):
    with show(taught(state, grammar(EXAMPLE_1), sample(*SAMPLE_4))) as page:
        words = page.locator("#derivations .word").count()
        assert page.locator("#derivations .arc").count() == words - 1 > 0
        assert page.locator("#classes .row").count() == 5


@pytest.mark.parametrize("settings", [{}, {"caution": 1}, {"trees": True}])
def test_an_empty_state(show, state, settings):
    with show(learned(state, [], **settings)) as page:
        assert page.locator("section").count() == 1 and page.locator(".empty").count() == 4
