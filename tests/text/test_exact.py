import json

import pytest

from streamlearn.errors import StreamlearnError
from streamlearn.settings import Settings
from streamlearn.text.exact import exact_notation
from streamlearn.text.notation import TextReader, sentence_notation

ODD = [" e\u0301\t", "a\r\n\n\rb\n", "", '{"text": 1}']


def read(data, source="", asking=False, **given):
    """Byte by byte, and then as a daemon gets it: the texts, and the lines that are refused."""
    settings, texts, refused = Settings(**given), [], []
    written, data = exact_notation(settings), data if isinstance(data, bytes) else data.encode()
    reader = TextReader(written, settings, source, asking)
    for lines in map(reader.feed, [*(bytes([byte]) for byte in data), b""]):
        parsed = written.parse(written.receive(lines.texts, 0, 1000))
        texts += [item.text for item in parsed.items]
        assert [written.shown(text)["sentence"] for text in parsed.texts] == [
            i.text for i in parsed.items
        ]
        refused += [refusal.line for refusal in lines.refusals + parsed.refusals]
    return texts, refused


def test_a_line_loses_only_its_end():
    assert read("\ufeff e\u0301\t\r\n\n \nx".encode() + b"\n\xff") == ([ODD[0], " ", "x"], [5])


def test_a_field_is_taken_as_it_is():
    texts = [*ODD, "\0"]
    data = "".join(json.dumps({"text": text}, ensure_ascii=False) + "\r\n\n" for text in texts)
    assert read(data, field="text") == (texts, [])
    assert read("[1] \r\n\r\n", field="text", asking=True) == (["[1] "], [])


def test_so_is_a_cell():
    data = "n,Text\r\n" + "".join('1,"{}"\r\n'.format(text.replace('"', '""')) for text in ODD)
    assert read(data, "a.csv", field="text") == (ODD, [])


@pytest.mark.parametrize("field", ["", "text"])
def test_so_is_a_whole_file(field):
    for text in [*ODD, "\ufeff\0"]:
        assert read(text, "a.csv", whole_files=True, field=field) == ([text], [])
    assert read("a\n" * 9, whole_files=True, max_line=10) == ([], [1])
    assert read(b"a\n\xff", whole_files=True) == ([], [1])


def test_no_other_notation_takes_whole_files():
    with pytest.raises(StreamlearnError, match="--whole-files is for --strings"):
        TextReader(sentence_notation(Settings()), Settings(whole_files=True))
