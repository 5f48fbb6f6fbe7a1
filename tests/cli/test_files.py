"""People's own files, from `learn` to `forget`."""

import shutil
from pathlib import Path

import pytest

from tests.harness import run

TABLE = 'id,Text\n1,turn on the lamp\n2,"turn off the lamp"\n3,"dim it, please"\n'


@pytest.fixture
def table(tmp_path):
    (path := tmp_path / "utterances.csv").write_text(TABLE)
    return path


def test_a_table_is_not_learned_as_lines(state, table):
    refused = run("learn", "--state", state, table, code=2)
    assert "--field (id, Text)" in refused.err and not refused.out
    assert len(run("learn", "--state", state, "--field", "text", "--json", table).changes) == 3


@pytest.mark.parametrize("daemon", [False, True])
def test_a_state_made_from_a_column_is_asked_in_any_form(state, table, serve, daemon):
    if daemon:
        serve("--field", "text")
    run("send" if daemon else "learn", "--state", state, "--field", "text", table)
    checked = run("check", "--state", state, "--json", table).json
    assert [(one["line"], one["sentence"]) for one in checked][1:] == [
        (3, "turn off the lamp"),
        (4, "dim it, please"),
    ]
    plain = "turn off the lamp"
    assert run("check", "--state", state, input=[plain]).out == f"accepted  {plain}\n"
    run("check", "--state", state, "--field", "other", input=[f'{{"other": "{plain}"}}'])
    assert run("why", "--state", state, plain).out.startswith("accepted")
    run("forget", "--state", state, plain)
    run("check", "--state", state, input=[plain], code=1)


def test_a_state_made_from_lines_is_asked_about_a_column(state, table):
    run("learn", "--state", state, "--prose", input="dim it,\nplease\n\nturn on the lamp")
    assert "--field" in run("check", "--state", state, table, code=2).err
    checked = run("check", "--state", state, "--json", "--field", "text", table, code=1).json
    assert [one["accepted"] for one in checked] == [True, False, True]


def test_an_empty_terminal_is_no_token():
    assert run("characteristic", input="S -> 'go' O\nO -> 'now' | ''").out == "go\ngo now\n"


def test_an_export_that_cannot_follow_a_mask_says_so_and_has_a_way_out(state):
    run("learn", "--state", state, "--mask", '"[^"]*"', input=['say "a b"'])
    export = "export", "--state", state, "--format", "lark"
    refused = run(*export, code=2)
    assert "join tokens" in refused.err and not refused.out
    assert '"say" _s "<*>"' in run(*export, "--masked").out


def test_a_state_of_the_first_release_keeps_its_punctuation_when_it_is_upgraded(state):
    shutil.copytree(Path(__file__).parents[1] / "store/fixtures/sentences-1", state)
    for line in ("the man᠃", "the café᠃"):
        [change] = run("learn", "--state", state, "--json", input=[line]).changes
        assert change["sentence"] == line
