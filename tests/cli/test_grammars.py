import os
import pty
import signal
import subprocess

import pytest

from tests.grammar.consumers import by_lark, by_llguidance, by_nltk
from tests.grammar.languages import palindromes
from tests.harness import run, start
from tests.learners.substitution.paper import TABLE_1

RIGHT = "is the man who is hungry ordering dinner?"
WRONG = "is the man who hungry is ordering dinner?"


@pytest.fixture(scope="module")
def table_1(tmp_path_factory):
    state = tmp_path_factory.mktemp("table") / "state"
    run("learn", "--state", state, input=TABLE_1)
    return state


def test_learn_without_a_state_ends_with_what_show_prints(table_1):
    shown = run("show", "--state", table_1).out
    assert shown.startswith("# version 6: 5 nonterminals, 12 rules\n")
    assert len(shown.splitlines()) <= 24 and max(map(len, shown.splitlines())) <= 80
    assert run("learn", input=TABLE_1).out.endswith(shown)
    exported = run("export", "--state", table_1, "--format", "json").json
    assert run("learn", "--json", input=TABLE_1).json[-1:] == exported


def test_exports_take_the_papers_test_sentences(table_1):
    def export(form, *flags):
        return run("export", "--state", table_1, "--format", form, *flags).out

    for accepts in map(by_lark, [export("lark"), export("lark", "--raw")]):
        assert accepts(RIGHT) and not accepts(WRONG)
    accepts = by_llguidance(export("gbnf"))
    assert accepts(RIGHT) and not accepts(WRONG)
    first = by_nltk(export("nltk", "--version", 1))
    assert first(["the", "man", "who", "is", "hungry", "died", "."])
    assert not first(["the", "man", "died", "."])
    assert "digraph" in export("dot", "--version", 0)
    assert "no version 7" in run("show", "--state", table_1, "--version", 7, code=2).err


def test_generate(table_1):
    def generate(*flags):
        return run("generate", "--state", table_1, *flags)

    some = generate("-n", 30, "--seed", 5).out
    assert len(set(some.splitlines())) == 30
    run("check", "--state", table_1, input=some)
    assert some == generate("-n", 30, "--seed", 5).out != generate("-n", 30).out
    unseen = generate("--unseen", "--shortest", "--max-length", 6, "--json")
    assert [one["sentence"] for one in unseen.json] == [
        "the man who died died .",
        "is the man ordering dinner ?",
    ]
    assert "has 2 unseen sentences of up to 6 tokens" in unseen.err


def test_reductions(state):
    run("learn", "--state", state, "--tokens", "chars", input=palindromes(0))
    exported = run("export", "--state", state, "--format", "reductions").out
    assert exported == "# axiom: c\naca → c\nbcb → c\n"
    assert run("reduce", "--state", state, input="abcba").out == (
        "abcba → aca → c  [reduces to the axiom]\n"
    )
    lines = ["abcb", "aaacaaa"]
    results = run("reduce", "--state", state, "--json", "--max-steps", 2, input=lines, code=1).json
    assert [(one["reduces"], one["steps"][-1]) for one in results] == [(False, "ac"), (None, "aca")]


@pytest.mark.parametrize("flags", [("-k", 1), ("--caution", 2), ("--preset", "logs")], ids=str)
def test_other_hypotheses_have_a_grammar_but_no_reductions(state, flags):
    lines = [f"user {name} left room {len(name)}" for name in ("al", "bob", "cleo", "dora")]
    run("learn", "--state", state, *flags, input=lines)
    assert "reduction" in run("export", "--state", state, "--format", "reductions", code=2).err
    tried = [*lines, "user eve left room 12", "user al left", "left user al room 2"]
    checked = run("check", "--state", state, "--json", input=tried, code=1).json
    for form, consumer in ("lark", by_lark), ("gbnf", by_llguidance):
        accepts = consumer(run("export", "--state", state, "--format", form).out)
        assert list(map(accepts, tried)) == [one["accepted"] for one in checked]
    run("check", "--state", state, input=run("generate", "--state", state).out)


def test_the_grammar_of_a_running_daemon(state, serve):
    serve()
    run("send", "--state", state, input=["c", "a c b"])
    assert "S -> c | a S b\n" in run("show", "--state", state).out


def test_control_characters_do_not_reach_a_terminal(state):
    run("learn", "--state", state, input=["say \x1b[2J"])
    for command in ["show"], ["generate"], ["export", "--format", "reductions"]:
        assert "\x1b" not in run(*command, "--state", state).out
    assert by_nltk(run("export", "--state", state, "--format", "nltk").out)(["say", "\x1b[2J"])
    ours, theirs = pty.openpty()
    arguments = "export", "--state", state, "--format", "nltk"
    with start(*arguments, stdout=theirs, stderr=subprocess.PIPE) as process:
        assert b"control character" in process.stderr.read()
    os.close(ours)
    os.close(theirs)
    assert process.returncode == 2


def test_a_characteristic_set_is_learned():
    sample = run(
        "characteristic", "--tokens", "chars", input="S -> 'a' S 'a' | 'b' S 'b' | 'c'"
    ).out
    assert sample == "c\naca\nbcb\n"
    assert "S -> c | a S a | b S b\n" in run("learn", "--tokens", "chars", input=sample).out


@pytest.mark.parametrize(
    ("grammar", "message"),
    [
        ("S -> 'Mr.' 'X'", "give --tokens whitespace"),
        ("S -> 'New York'", "is not one token"),
        ("S -> S 'a'", "makes no text"),
        (b"S -> '\xe9'", "--encoding"),
    ],
)
def test_a_grammar_that_lines_cannot_carry(grammar, message):
    assert message in run("characteristic", input=grammar, code=2).err


def test_ctrl_c_is_not_left_to_python_which_compiled_code_would_keep_waiting(table_1):
    arguments = "generate", "--state", table_1, "-n", 10**9, "--max-length", 200
    with start(*arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert process.communicate()[1] == b"" and process.returncode == -signal.SIGINT
