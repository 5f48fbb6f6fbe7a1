"""What the contract suite does not try of the string learner's commands."""

import sys

import pytest

from tests.harness import run
from tests.learners.contract import STRINGS

BALANCED = """#!/bin/sh
text=$(cat; echo .)
[ -z "$(printf %s "$text" | sed -e ':a' -e 's/(x*)/x/' -e 'ta' -e 's/^xx*\\.$//')" ]
"""


def test_a_program_that_is_run_for_each_query_teaches_it(state, tmp_path):
    (program := tmp_path / "balanced").write_text(BALANCED)
    program.chmod(0o755)
    run("learn", "--strings", "--state", state, "--oracle-run", program, input=["(x)", "(x)(x)"])
    checked = run("check", "--json", "--state", state, input=["((x)(x))(x)", "(x"], code=1).json
    assert [one["reason"] for one in checked] == [None, "ends too soon"]


@pytest.mark.parametrize(
    ("flag", "program", "said"),
    [
        ("--oracle-run", "true", "accepts everything"),
        ("--oracle-run", "false", "refused the examples"),
        ("--oracle-exec", f"{sys.executable} {{yes}}", "accepts everything"),
    ],
)
def test_nothing_is_kept_of_a_useless_oracle(state, tmp_path, flag, program, said):
    (yes := tmp_path / "yes.py").write_text(
        "import json, sys\nfor line in sys.stdin:\n"
        "    print(json.dumps({'id': json.loads(line)['id'], 'member': True}), flush=True)"
    )
    flags = "--strings", "--state", state, flag, program.format(yes=yes)
    assert said in run("learn", *flags, input=["1 + 2"], code=2).err
    assert run("status", "--json", "--state", state).json[0]["queries"]["answered"] == 0
    run("learn", "--state", state, *STRINGS.flags, input=[])
    run("check", "--state", state, input=["3+4+5"])


def test_the_reading_commands(state, tmp_path):
    run("learn", "--state", state, *STRINGS.flags, input=["[1 + 2, 3]"])
    [why] = run("why", "--json", "--state", state, "[1,,2]").json
    assert (why["column"], sorted(why["expected"])) == (4, ['"("', '"["', "NUMBER"])
    [parsed] = run("parse", "--json", "--state", state, input=["[1,2,3]"]).json
    assert parsed["accepted"] and str(parsed["tree"]).count("list") == 1
    made = run("generate", "--json", "--state", state, "-n", 12).json
    run("generate", "--state", state, "-n", 12, "--into", folder := tmp_path / "corpus")
    assert [one.read_text() for one in sorted(folder.iterdir())] == [m["sentence"] for m in made]
    assert "not empty" in run("generate", "--state", state, "--into", folder, code=2).err
    shortest = run("generate", "--shortest", "--state", state, "-n", 4).out.split()
    assert shortest[0].isdigit() and len(shortest) == 4


def test_digits_to_correct_are_a_text_or_a_number_as_the_user_says(state):
    run("learn", "--state", state, *STRINGS.flags, input=["1 + 2"])
    at = "correct", "--json", "--state", state
    assert "--text" in run(*at, 3, "yes", code=2).err
    assert "not the number" in run(*at, "--number", "x", "yes", code=2).err
    assert run(*at, "--text", 3, "yes").json[0]["sentence"] == "3"
    third = run("answers", "--json", "--state", state).json[2]
    answer = "yes" if third["member"] else "no"
    assert run(*at, "--number", 3, answer).json[0]["sentence"] == third["text"]


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (["--oracle-run", "true"], "with --strings or --trees"),
        (["--weighted", "--oracle-exec", "true"], "the weighted learner asks no oracle"),
    ],
)
def test_an_oracle_does_not_turn_texts_into_trees(state, flags, said):
    assert said in run("learn", "--state", state, *flags, input=["1.0"], code=2).err
    assert not state.exists()


def test_a_refusal_that_the_grammar_cannot_follow_is_not_passed_over_in_silence(state, tmp_path):
    (teacher := tmp_path / "teacher.py").write_text(
        "import json, re, sys\nfor query in map(json.loads, sys.stdin):\n"
        "    member = bool(re.fullmatch('[a-z]+=[0-9]+', query['text']))\n"
        "    print(json.dumps({'id': query['id'], 'member': member}), flush=True)"
    )
    oracle = f"{sys.executable} {teacher}"
    run("learn", "--strings", "--state", state, "--oracle-exec", oracle, input=["port=80", "x=3"])
    assert "still accepts" not in run("correct", "--state", state, "=", "no").err
    said = run("correct", "--state", state, "zq=77", "no").err
    run("check", "--state", state, input=["zq=77"])
    assert "still accepts" in said and "still accepts" in run("log", "--state", state).out
