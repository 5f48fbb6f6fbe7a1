"""The default tree learner through the real commands: parsing, relations, and a person's time."""

import json
import re
import subprocess
import sys
from itertools import product

import lark
import nltk
import pytest

from streamlearn import TreeLearner
from streamlearn.errors import InputError, StreamlearnError
from streamlearn.learners.dependency.model import TreeModel
from streamlearn.learners.registry import kind_of
from streamlearn.store.state import State
from streamlearn.text import ldg
from streamlearn.trees.ldg import Recogniser, difference
from streamlearn.trees.tree import NotATree, Tree, checked
from tests.cli.test_trees import TABLE, TEACHER, learned, python, status, stored
from tests.harness import run
from tests.learners.dependency.animals import BANK, FARM, FARM_SAMPLE, as_conllu
from tests.learners.dependency.paper import grammar, tree

AMBIGUOUS = "we saw a dog with a bone."


@pytest.fixture(scope="module")
def bank(tmp_path_factory):
    """A state that has had relations, and no answer."""
    state = tmp_path_factory.mktemp("bank") / "state"
    run("learn", "--trees", "--state", state, input=as_conllu([*BANK, BANK[5]]))
    return state


@pytest.fixture
def farm(tmp_path):
    (tmp_path / "farm").write_text("\n".join(ldg.spell(FARM)))
    return tmp_path / "farm"


def test_parse_gives_the_likeliest_tree_or_all_with_their_relations(bank):
    texts = [AMBIGUOUS, "New York barks .", "dog the barks .", "we saw a comet."]
    best, city, wrong, unknown = run("parse", "--state", bank, "--json", input=texts, code=1).json
    assert (best["words"][-2:], best["heads"]) == (["bone", "."], [2, 0, 4, 2, 7, 7, 2, 2])
    assert best["relations"] == "nsubj root det obj case det obl punct".split()
    assert (city["words"], city["relations"][0]) == (["New York", "barks", "."], "nsubj:pass")
    assert (wrong["reason"], unknown["reason"]) == ("no derivation", "unknown word")
    [every] = run("parse", "--state", bank, "--json", "--all", input=[AMBIGUOUS]).json
    assert [one["relations"][6] for one in every["trees"]] == ["obl", "nmod"] and every["complete"]


def test_repeats_count_towards_the_likeliest(state):
    run("learn", "--trees", "--state", state, input=as_conllu(BANK + [BANK[4]] * 9))
    assert run("parse", "--state", state, "--json", input=[AMBIGUOUS]).json[0]["heads"][6] == 4


def test_all_trees_are_those_that_check_accepts():
    target = grammar("S -> a | S a | a S | S a S | a S S")
    learner = TreeLearner(Recogniser(target).accepts)
    learner.learn_many(["a", "[a] a", "a [a]", "[a] a [a]", "a [a] [a]"])
    wanted = set()
    for heads in product(range(6), repeat=5):
        try:
            wanted |= set(filter(Recogniser(target).accepts, [checked(Tree(("a",) * 5, heads))]))
        except NotATree:
            continue
    found = learner.parse_all("a a a a a")
    assert sorted(one.tree for one in found) == sorted(wanted) and len(wanted) > 50
    assert found[0] == learner.parse(["a"] * 5)
    assert found[0].log_probability == pytest.approx(max(one.log_probability for one in found))
    assert len(learner.parse_all(["a"] * 14)) == 1000


def test_the_validator_of_ud_passes_what_is_written(bank, tmp_path):
    parsed = run("parse", "--state", bank, "--all", input=[AMBIGUOUS, "dog dog", AMBIGUOUS], code=1)
    assert "line 2: rejected" in parsed.err
    for text in (parsed.out, run("generate", "--state", bank, "-n", 30).out):
        assert "\tobl\t" in text and "\tdep\t" not in text
        (tmp_path / "out.conllu").write_text(text)
        command = sys.executable, "-m", "udtools.cli", "--lang", "ud", "--level", "2", "out.conllu"
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert "PASSED" in done.stderr + done.stdout, done.stderr
        run("check", "--state", bank, input=text)


def test_relations_name_the_nonterminals_in_every_export(bank):
    shown = run("show", "--state", bank).out
    assert re.search(r"^nsubj:pass +-> \"New York\"$", shown, re.M)
    assert difference(grammar(shown), learned(bank)) is None
    lark.Lark(run("export", "--state", bank, "--format", "lark").out).parse("New York barks .")
    rules = nltk.CFG.fromstring(run("export", "--state", bank, "--format", "nltk").out)
    assert list(nltk.ChartParser(rules).parse(["New York", "barks", "."]))


def test_check_and_why_take_plain_sentences(state, serve):
    daemon, texts = serve("--trees"), ["the dog barks.", "dog the barks.", "we saw a stra."]
    run("send", "--state", state, input=as_conllu(BANK))
    verdicts = run("check", "--state", state, "--json", input=texts, code=1).json
    assert [one["reason"] for one in verdicts] == [None, "no derivation", "unknown word"]
    assert "plain sentence" in run("send", "--state", state, input=texts, code=2).err
    daemon.stop()
    told = run("why", "--state", state, input=texts).out
    assert "accepted  [[the] dog] barks [.]" in told and "First can come" in told
    assert re.search("stra.*star", told)


def test_trees_are_accepted_at_once_and_a_budget_is_kept(state, farm):
    run("learn", "--trees", "--state", state, input=FARM_SAMPLE)
    assert status(state)["pending"] == 5 and status(state)["queries"]["remaining"] > 20
    for spent in (0, 15, 30):
        run("check", "--state", state, input=FARM_SAMPLE)
        run("oracle", "--state", state, "--no-daemon", "--grammar", farm, "--max-queries", 15)
        assert status(state)["queries"]["answered"] == spent + 15
    run("check", "--state", state, input=["[[that] hen] eats"])
    run("oracle", "--state", state, "--no-daemon", "--grammar", farm)
    assert difference(learned(state), FARM) is None and status(state)["pending"] == 0


def test_a_person_is_told_how_many_remain_and_when_a_question_comes_again(state):
    run("learn", "--trees", "--state", state, input=["[dogs] bark", "[cats] purr", "[cats] bark"])
    screen = run("oracle", "--state", state, "--no-daemon", input=["n", "y"] + ["n"] * 30).out
    assert re.search(r"Question 1 \(about \d+ more\)", screen)
    assert "once more" in screen and "No question is left" in screen
    [suspect] = run("answers", "--state", state, "--suspect", "--json").json
    assert (suspect["number"], suspect["member"]) == (2, False)
    assert "asked again" in suspect["suspect"]


@pytest.mark.parametrize("flags", [("--trees",), TABLE])
def test_a_lone_answer_is_suspect_and_can_be_corrected(state, farm, tmp_path, flags):
    odd = "[[this] hen] nudges [[this] hen]"
    run("learn", *flags, "--state", state, input=FARM_SAMPLE)
    teach = "oracle", "--state", state, "--no-daemon", "--grammar", farm
    run(*teach)
    assert not run("answers", "--state", state, "--suspect").out
    for noun in ("cow", "ram", "pig"):
        run("correct", "--state", state, f"[[this] {noun}] nudges [[this] hen]", "yes")
    run("correct", "--state", state, odd, "no")
    [suspect] = run("answers", "--state", state, "--suspect", "--json").json
    assert suspect["tree"] == odd and "unlike" in suspect["suspect"]
    run("correct", "--state", state, suspect["number"], "yes")
    run(*teach)
    assert len(learned(state).rules) == 13 and difference(learned(state), FARM) is None


@pytest.mark.parametrize("flags", [("--trees",), TABLE])
def test_a_restart_makes_no_old_call_again(state, farm, monkeypatch, flags):
    run(
        "learn", *flags, "--state", state, "--oracle-exec", python(TEACHER, farm), input=FARM_SAMPLE
    )
    run("correct", "--state", state, "[[this] hen] nudges [[that] hen]", "no")
    run("forget", "--state", state, FARM_SAMPLE[0])
    before = status(state)
    page = re.search(r'type="application/json"[^>]*>(.*?)</', run("report", "--state", state).out)
    tiles = json.dumps(json.loads(page[1])["tiles"])
    assert (before["distinct"], before["withdrawn"]) == (4, 1)
    for name, value in (("distinct", 4), ("answered", before["queries"]["answered"])):
        assert re.search(f'{name}", ("value": )?{value}\\b', tiles), tiles

    def reopen():
        now = kind_of(State(state).settings).model(State(state)).status()
        return now["distinct"], now["transitions"], now["queries"]["answered"]

    with monkeypatch.context() as patch:
        patch.setattr(TreeModel, "take", None)
        quick = reopen()
    (state / "checkpoint").unlink()
    assert quick == reopen() == (4, before["transitions"], before["queries"]["answered"])


def test_a_tree_is_forgotten_or_erased_whatever_its_relations(state):
    run("learn", "--trees", "--state", state, input=as_conllu(BANK))
    assert "not among" in run("forget", "--state", state, "[we] barks [.]", code=2).err
    run("forget", "--state", state, "[[the] dog] barks [.]")
    run("forget", "--state", state, "--erase", '["New York"] barks [.]')
    assert "barks" not in run("show", "--state", state).out
    assert not any(b"New York" in path.read_bytes() for path in state.rglob("*") if path.is_file())
    assert not stored(state)


def test_many_trees_that_need_lifting_give_one_message():
    crossing = as_conllu([BANK[0]._replace(tree=Tree(tuple("abcd"), (3, 0, 2, 2)))] * 30)
    lines = run("learn", "--trees", input=crossing, code=2).err.splitlines()
    [message] = [line for line in lines if "--lift" in line or "projective" in line]
    assert "29 more" in message and "--lift" in message


def test_python_keeps_the_answers_when_the_oracle_raises_and_goes_on():
    asked = []

    def oracle(one):
        asked.append(one)
        if len(asked) == 20:
            raise KeyboardInterrupt
        return Recogniser(FARM).accepts(one)

    learner = TreeLearner(oracle)
    with pytest.raises(KeyboardInterrupt):
        learner.learn_many(map(tree, FARM_SAMPLE))
    assert learner.status()["queries"]["answered"] == 19 and learner.ask(5) == 5
    learner.ask()
    assert len(learner.grammar().rules) == 13 and learner.accepts("that pig eats")
    assert learner.accepts((["this", "ram", "eats"], [2, 3, 0]))
    with pytest.raises(InputError, match="two roots"):
        learner.learn((["a", "b"], [0, 0]))
    with pytest.raises(StreamlearnError, match="True, False or None"):
        TreeLearner(lambda _: "yes").learn_many(FARM_SAMPLE)
