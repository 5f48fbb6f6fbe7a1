import os

from streamlearn.settings import DEFAULTS
from streamlearn.text.files import read_texts
from streamlearn.text.notation import TextReader
from tests.text.holding import HOLDING


def test_a_named_pipe_lets_go_of_a_held_text_at_a_pause_and_ends_without_poll(
    tmp_path, monkeypatch
):
    monkeypatch.delattr("selectors.PollSelector")  # on macOS it never reports that end
    os.mkfifo(path := tmp_path / "pipe")
    writer = os.open(path, os.O_RDWR)
    os.write(writer, b"one\n two\n")
    batches = read_texts(str(path), TextReader(HOLDING, DEFAULTS))
    assert [next(batches)[0].texts for _ in range(2)] == [[], ["one\n two"]]
    os.write(writer, b"three")
    os.close(writer)
    assert [text for lines, _ in batches for text in lines.texts] == ["three"]
