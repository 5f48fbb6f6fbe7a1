from dataclasses import replace
from importlib.resources import files

import click
import pytest

from streamlearn.cli.options import with_settings
from streamlearn.errors import StreamlearnError
from streamlearn.settings import DEFAULTS, recall


def resolve(*arguments):
    found = {}

    @click.command()
    @with_settings("state", "language", "input", "memory", "learning", "serving", "token")
    def command(given):
        found.update(given)

    command.main([str(argument) for argument in arguments], standalone_mode=False)
    return found


@pytest.fixture
def config(tmp_path):
    def write(text, encoding="utf-8"):
        (tmp_path / "c.toml").write_bytes(text.encode(encoding))
        return "--config", tmp_path / "c.toml"

    return write


def test_flag_then_variable_then_file(config, monkeypatch):
    monkeypatch.setenv("STREAMLEARN_K", "2")
    monkeypatch.setenv("STREAMLEARN_L", "2")
    file = config(
        'k = 3\nl = 3\nlowercase = true\nmax-line = "2K"\nlisten = "unix:a"\r\n', "utf-8-sig"
    )
    expected = {"k": 0, "l": 2, "lowercase": True, "max_line": 2048, "listen": ("unix:a",)}
    assert resolve("-k", 0, *file) == expected
    assert resolve("--no-lowercase", *file)["lowercase"] is False


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("max_token = 3", "no setting 'max_token'; did you mean 'max_tokens'"),
        ("[daemon]\nk = 1", "no setting 'daemon'; settings stand at the top"),
        ("k = -1", "k: -1 is not in the range"),
        ("k = [1]", "k: .* is not a"),
        ('tokens = "letters"', "tokens: 'letters' is not one of"),
        ('max_memory = "lots"', "max_memory: 'lots' is not a size"),
        ("handshake_timeout = nan", "handshake_timeout: "),
        ("k =\u00a01", r"line 1.*'k =\\xa01'"),
        ("k: 1", "not valid TOML.*line 1"),
    ],
)
def test_a_wrong_file_says_what_is_wrong(config, text, message):
    with pytest.raises(StreamlearnError, match=f"c.toml.*{message}"):
        resolve(*config(text))


def test_a_state_remembers_its_language_and_refuses_another():
    assert recall({"k": 1, "max_line": 5}, {"k": 1, "l": 2, "token_rules": 2}) == replace(
        DEFAULTS, k=1, l=2, max_line=5
    )
    with pytest.raises(StreamlearnError, match="-k is 0 here, but the state was made with 1"):
        recall({"k": 0}, {"k": 1})
    with pytest.raises(StreamlearnError, match="needs a newer streamlearn"):
        recall({}, {"novelty": 1})


def test_the_commented_daemon_file_shows_the_defaults(config):
    lines = files("streamlearn.config").joinpath("daemon.toml").read_text().splitlines()
    shown = resolve(
        *config("\n".join(line[1:] for line in lines if line[1:2].isalpha() and line[0] == "#"))
    )
    assert len(shown) > 12
    assert all(value == getattr(DEFAULTS, name) for name, value in shown.items())
