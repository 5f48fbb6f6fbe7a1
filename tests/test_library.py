"""What every learner offers to Python. Each is tried on its case of the contract suite."""

import copy
import pickle
from xml.etree import ElementTree

import pytest

import streamlearn
from streamlearn import Learner
from streamlearn.errors import InputError, StreamlearnError
from streamlearn.grammar.cfg import Grammar, Nonterminal
from streamlearn.trees.ldg import Recogniser
from tests.harness import run
from tests.learners.contract import CASES, HERE
from tests.learners.dependency.paper import grammar
from tests.learners.strings.teacher import knows_sums

PUBLIC = [name for name, case in CASES.items() if case.module == "streamlearn"]


def knows_pets(tree):
    return Recogniser(grammar((HERE / "pets.ldg").read_text())).accepts(tree)


ORACLES = {"--trees": knows_pets, "--strings": knows_sums}


@pytest.fixture(scope="module", params=PUBLIC)
def learned(request, tmp_path_factory):
    """A case, the state that has had its first part, and the functions that its class needs."""
    case, state = CASES[request.param], tmp_path_factory.mktemp("library") / "state"
    run("learn", "--state", state, *case.flags, input=case.first)
    return case, state, {"oracle": ORACLES[case.flags[0]]} if case.asks else {}


def by_file(learner, folder, functions):
    learner.save(folder / "saved")
    assert type(learner).load(str(folder / "saved"), **functions).version == learner.version
    return streamlearn.load(folder / "saved", **functions)


WAYS = {
    "pickle": lambda learner, *_: pickle.loads(pickle.dumps(learner)),
    "copy": lambda learner, *_: copy.copy(learner),
    "deepcopy": lambda learner, *_: copy.deepcopy([learner])[0],
    "file": by_file,
}


def seen(learner, case):
    lines = [*case.first, *case.second, case.stray, *case.probes]
    return learner.version, list(map(learner.accepts, lines)), str(learner.grammar())


def stored(state):
    return {
        path: path.read_bytes() for path in state.glob("*") if path.suffix in (".sqlite", ".jsonl")
    }


def test_an_opened_state_answers_as_the_commands_do(learned):
    case, state, functions = learned
    before, learner = stored(state), streamlearn.open(state, **functions)
    lines = [*case.first, *case.second, case.stray, *case.probes]
    checked = run("check", "--state", state, "--json", input=lines, code=1).json
    _, verdicts, printed = seen(learner, case)
    assert verdicts == [one["accepted"] for one in checked]
    assert printed + "\n" == run("show", "--state", state).out
    assert ElementTree.fromstring(learner.grammar()._repr_svg_()).findall("{*}path")
    assert not type(learner).open(str(state), 0, **functions).accepts(case.first[0])
    learner.learn_many(case.second)
    assert all(map(learner.accepts, case.second)) and stored(state) == before


@pytest.mark.parametrize("way", WAYS)
def test_a_copy_goes_on_as_the_original_would_and_by_itself(learned, way, tmp_path):
    case, state, functions = learned
    learner = streamlearn.open(state, **functions)
    before, other = seen(learner, case), WAYS[way](learner, tmp_path, functions)
    assert type(other) is type(learner) and seen(other, case) == before
    other.learn_many(case.second)
    assert seen(learner, case) == before != seen(other, case)
    learner.learn_many(case.second)
    assert seen(learner, case) == seen(other, case)


def test_wrong_types_raise_our_own_error(learned):
    case, state, functions = learned
    learner = streamlearn.open(state, **functions)
    before = seen(learner, case)
    for wrong in (None, 7, b"the dog", [1, 2], ["the", None], {"a": 1}):
        for method in (learner.learn, learner.accepts):
            with pytest.raises(InputError):
                method(wrong)
    for wrong in (case.stray, None, [case.stray, 7]):
        with pytest.raises(InputError):
            learner.learn_many(wrong)
    assert seen(learner, case) == before
    with pytest.raises(StreamlearnError, match="no setting 'lowercas'"):
        type(learner)(lowercas=True, **functions)


def test_a_string_is_read_as_the_command_reads_it(state):
    lines = ["The dog ran 5 km.\n", "\n", "the cafe\u0301 ran 7 km."]
    learner = Learner(lowercase=True, mask=r"\d")
    learner.learn_many(iter(lines))
    run("learn", "--state", state, "--lowercase", "--mask", r"\d", input="".join(lines))
    assert f"{learner.grammar()}\n" == run("show", "--state", state).out
    assert learner.export("lark") == run("export", "--state", state, "--format", "lark").out
    assert learner.accepts("THE CAFÉ ran 9 km.") and not learner.accepts("the dog")
    assert (
        learner.check_many([["the", "dog", "ran", "<*>", "km", "."], "the dog ran 1 km."])
        == [None] * 2
    )
    with pytest.raises(InputError, match="--tokens chars"):
        Learner().learn("我喜欢猫。")


def test_pending_sentences_and_old_versions_are_opened(state):
    run("learn", "--state", state, input=["a b", "c b", "a d", "c d", "c d"])
    (state / "checkpoint").unlink()
    last, first = Learner.open(state), Learner.open(state, 1)
    assert (last.version, last.count, last.pending, last.copy().pending) == (3, 5, 1, 1)
    assert (first.version, first.count, first.accepts("c b")) == (1, 1, False)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"k": "1"}, "k must be of type int"),
        ({"k": -1}, "at least 0"),
        ({"tokens": "char"}, "tokens must be one of"),
        ({"mask": [1]}, "must hold strings"),
        ({"k": 1, "caution": 1}, "has no k and l"),
        ({"trees": True}, "a class of its own"),
    ],
)
def test_a_wrong_setting_is_named(given, cause):
    with pytest.raises(StreamlearnError, match=cause):
        Learner(**given)


def test_what_is_no_saved_learner(tmp_path):
    Learner().save(path := tmp_path / "saved")
    for data in (path.read_bytes()[:-9], pickle.dumps(1), b""):
        path.write_bytes(data)
        with pytest.raises(StreamlearnError, match="not a saved learner, or is damaged"):
            streamlearn.load(path)
    for call, wrong, cause in [
        (streamlearn.load, tmp_path, "`open` reads a state"),
        (streamlearn.open, tmp_path, "there is no state"),
        (streamlearn.open, None, "a path is"),
        (Learner().save, tmp_path / "no/file", "cannot write"),
    ]:
        with pytest.raises(StreamlearnError, match=cause):
            call(wrong)


def test_a_picture_keeps_tokens_as_text_and_says_what_it_leaves_out():
    bodies = (("<script>", "&", "\x1b"), *((f"w{n}",) for n in range(20)))
    picture = ElementTree.fromstring(Grammar((Nonterminal("S", bodies),))._repr_svg_())
    assert {"<script>", "&", '"\\x1b"', "and 9 more"} <= set(picture.itertext())
