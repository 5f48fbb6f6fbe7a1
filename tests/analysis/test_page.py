"""The report's page, in real browsers."""

import re

import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.select import Select

from streamlearn.analysis.report import history, report
from streamlearn.learners.registry import open_hypothesis
from streamlearn.store.state import State
from streamlearn.wording import counted
from tests.analysis.states import learned, taught
from tests.browser import BROWSERS, programs, started
from tests.harness import run
from tests.languages import orders, requests
from tests.learners.dependency.paper import EXAMPLE_1, SAMPLE_4, grammar, sample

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


@pytest.fixture(scope="module", params=BROWSERS)
def browser(request):
    if not all(programs(request.param)):
        pytest.skip(f"{request.param} or its driver is not installed")
    with started(request.param) as running:
        yield running


@pytest.fixture
def show(browser, tmp_path):
    def page(state, **more):
        (tmp_path / "report.html").write_text(report(open_hypothesis(state)), "utf-8")
        return browser.opened(tmp_path / "report.html", **more)

    return page


def split(lines):
    return [tuple(line.split()) for line in lines]


def fits(page):
    return page.js("return document.documentElement.scrollWidth <= innerWidth")


def test_reading_the_page(show, state):
    with show(learned(state, orders(300))) as page:
        assert len(page.all(".plot .line")) == 4
        for button in page.all("#derivations .chip")[:3]:
            page.click(button)
            assert " ".join(page.texts("#derivations .word")).startswith(button.text.rstrip("…"))
            assert len(page.all("#derivations text.step")) == len(page.all(".reason"))

        page.search("classes", "Thrice")
        assert page.text("#classes .row mark") == "thrice"
        chip = page.all("#classes .row .chip")[1]
        page.click(chip)
        assert page.text("#classes .row mark") == chip.text
        page.search("classes", "no such thing")
        assert page.text("#classes [role=status]").startswith("0 of ")

        shown = len(page.all("#versions .row"))
        page.click("#versions .more")
        assert len(page.all("#versions .row")) > shown
        Select(page.one("#versions select")).select_by_visible_text("unknown token")
        assert set(page.texts("#versions .tag")) == {"unknown token"}


def test_chart_values_by_mouse_keyboard_and_table(show, state):
    with show(learned(state, [("a",), ("a",), ("b",), ("b",)])) as page:
        curve = page.one(".plot svg")
        assert page.text(".reading") == "2 versions at #4"
        left = 20 - curve.rect["width"] // 2
        ActionChains(page.driver, 0).move_to_element_with_offset(curve, left, 0).perform()
        assert page.text(".reading") == "0 versions at #0"
        page.js("arguments[0].focus()", curve)
        for key, reading in (Keys.RIGHT, "1 version at #1"), (Keys.RIGHT, "2 versions at #3"):
            ActionChains(page.driver).send_keys(key).perform()
            assert page.text(".reading") == reading
        page.click("figure summary")
        assert page.texts("figure td") == [
            "#0",
            "0 versions",
            "#1",
            "1 version",
            "#3",
            "2 versions",
        ]


def test_classes_and_rules_lead_to_each_other(show, state):
    lines = ["fly to boston now", "fly to denver now", "leave boston", "stay home"]
    with show(learned(state, split(lines))) as page:
        page.search("classes", "denver")
        assert page.texts("#classes .row:first-child .chip") == ["denver", "boston"]
        assert page.texts("#classes .row:first-child .rule") == [
            "S → leave [boston]",
            "S → fly to [boston] now",
        ]
        page.click("#classes .uses > a")
        assert page.texts("#grammar .row:first-child .bodies .body") == ["boston", "denver"]
        assert len(page.all("#grammar .row:last-child .bodies .body")) == 2  # without `stay home`
        page.search("classes", "no such thing")
        page.click("#grammar .margin a")
        assert page.texts("#classes .row:first-child .chip") == ["boston", "denver"]

        assert not page.all(".alone")
        page.search("classes", "home")
        assert "home is in no class" in page.text(".alone") and "stay home" in page.text(".alone")


def test_a_class_at_an_edge_says_so(show, state):
    lines = ["and walk", "and walk twice", "or walk", "or run", "then walk on"]
    with show(learned(state, split(lines), k=1, l=1)) as page:
        page.search("classes", "walk twice")
        assert "only at the end" in page.text("#classes .margin")
        claims = page.texts("#derivations .reason > p")
        assert claims and all(re.search("at the (start|end)$", claim) for claim in claims)


def test_a_collapse_leads_to_its_merges(show, state):
    stream = orders(300)
    with show(learned(state, stream)) as page:
        assert len(page.all(".notice li")) == 3
        places = [int(label[1:]) for label in page.texts(".notice .place")]
        assert page.texts(".notice .evidence .phrase") == [" ".join(stream[n - 1]) for n in places]
        version = int(page.text(".notice li a").split()[1])
        page.click(".notice li a")
        assert page.text("#versions .margin b") == f"v{version}"
        pair = page.texts(".notice li:first-child mark")
        for asked, same in (version - 1, False), (version, True):
            [facts] = run("why", "--state", state, "--version", asked, "--json", *pair).json
            assert facts["same_class"] == same


@pytest.mark.parametrize(
    "section, query, found",
    [
        ("versions", "st. louis", "st . louis"),
        ("versions", "PAM_unix(sshd:auth)", "pam_unix ( sshd : auth ) failed"),
        ("versions", "#2,218", "pam_unix ( sshd : auth ) failed"),
        ("versions", "#1500", "made no version"),
        ("classes", "#2218", "pam_unix"),
        ("classes", "st. louis", "st . louis"),
        ("grammar", "(sshd:auth)", "pam_unix ( sshd : auth ) failed"),
    ],
)
def test_search_finds_what_was_typed_or_is_shown(show, state, section, query, found):
    lines = ["to st . louis", *["to rome"] * 2216, "pam_unix ( sshd : auth ) failed", "the end"]
    with show(learned(state, split(lines))) as page:
        page.search(section, query)
        assert found in page.text(f"#{section} :is(.row, .alone)")


def test_a_cut_list_says_how_many_more(show, state):
    stream = [tuple("abcdefgh"), *(("x", f"word{n}") for n in range(60))]
    with show(learned(state, stream, forget=stream[1:4])) as page:
        assert "with 2 more" in page.text("#versions .row")
        page.search("versions", "v1")
        assert "new a, b, c, d, e and 3 more" in page.text("#versions .row")
        page.search("classes", "word7")
        *shown, rest = page.texts("#classes .row:first-child .chip")
        assert rest == f" and {57 - len(shown)} more"


def test_a_long_history_is_said_to_be_cut(show, state, monkeypatch):
    monkeypatch.setattr(history, "VERSIONS", 4)
    with show(learned(state, [(f"w{n}",) for n in range(10)])) as page:
        assert "The 6 in the middle are left out" in page.text("#versions .lead")


@pytest.mark.parametrize(
    "lines, way",
    [(["the boy ran", "the girl ran"], 1), (["ذهب الولد أمس", "ذهب الرجل أمس"], -1)],
    ids=["latin", "arabic"],
)
def test_a_drawing_runs_as_its_script_does(show, state, lines, way):
    with show(learned(state, split(lines))) as page:
        words = page.all("#derivations .word")
        assert page.texts("#derivations .word") == lines[0].split()
        places = [way * word.rect["x"] for word in words]
        assert places == sorted(places)
        assert page.js("return arguments[0].getScreenCTM().a", words[0]) > 0  # no mirror writing


@pytest.mark.parametrize("width, hinted", [(360, True), (1200, False)])
def test_a_drawing_that_scrolls_says_so(show, state, width, hinted):
    with show(learned(state, [tuple(f"word{n}" for n in range(10))]), width=width) as page:
        assert page.one(".picture .hint").is_displayed() == hinted and fits(page)


def test_users_text_stays_text(show, tmp_path):
    lines = [f"say {token} now" for token in [*AWKWARD, "\x1b[2J\u202e"]] + ["go <!--<script>"]
    state = learned(tmp_path / "<b>state", split(lines), tokens="whitespace")
    with show(state, width=360) as page:
        assert page.text("h1") == "<b>state"
        page.click("#versions .more")
        for section in ("#versions", "#derivations", "#grammar"):
            assert AWKWARD[1] in page.text(section) and "\u202e" not in page.text(section)
        assert all(token in page.text("#versions") for token in [*AWKWARD, "\\x1b[2J\\u202e"])
        assert (len(page.all("script")), len(page.all("img"))) == (2, 0)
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
        page.click(page.all("#derivations .chip")[-1])
        assert page.all(f"#derivations {drawn}")
        assert page.all("#classes .evidence") and fits(page)
        assert "\\x00" not in page.text("main")


def test_trees(show, state):
    given = sample(*SAMPLE_4)
    with show(taught(state, grammar(EXAMPLE_1), given)) as page:
        assert len(page.all("#derivations .arc")) == len(page.all("#derivations .word")) - 1 > 0
        assert len(page.all("#classes .row")) == 5 and not page.all(".notice")
        sentences = {example.tree.sentence for example in given}
        made_up = [text not in sentences for text in page.texts("#derivations .chip .phrase")]
        assert [text.endswith("made up") for text in page.texts("#derivations .chip")] == made_up
        assert any(made_up) and not all(made_up)
        assert not page.all("#classes .margin .note")  # the link has the name already
        for chip in page.all("#derivations .chip"):
            page.click(chip)
            rules = page.texts("#derivations td code")
            assert len(rules) == len(set(rules)) > 0


def test_trees_that_await_an_oracle(show, state):
    with show(learned(state, sample(*SAMPLE_4), trees=True)) as page:
        assert f"an oracle's answers about {len(SAMPLE_4)} tree" in page.text(".notice")


@pytest.mark.parametrize("settings", [{}, {"caution": 1}, {"trees": True}])
def test_an_empty_state(show, state, settings):
    with show(learned(state, [], **settings)) as page:
        assert page.texts("section") == ["LearningNothing has been learned yet."]


def test_templates_are_listed_as_the_command_lists_them(show, state):
    names = "ann bob cyd dee eve fay gus hal ivy jon kim lee".split()
    lines = ["disk is full", *(f"user {name} logged in" for name in names), "shutting down"]
    run("learn", "--state", state, "--preset", "logs", input=lines + ["shutting down"] * 1200)
    listed = run("templates", "--state", state, "--json").json
    with show(State(state)) as page:
        for order, key in ("most lines first", "count"), ("newest first", "template_id"):
            Select(page.one("#templates select")).select_by_visible_text(order)
            rows = sorted(listed, key=lambda row: -row[key])
            assert page.texts("#templates .phrase") == [row["template"] for row in rows]
            assert page.texts("#templates .margin b") == [counted(r["count"], "line") for r in rows]
        page.search("templates", "1,201")
        assert page.texts("#templates .phrase") == ["shutting down"]
        assert len(page.all(".plot .line")) == len(page.all(".plot")) and not page.all("#classes")
