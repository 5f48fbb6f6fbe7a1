"""Tables, JSON Lines and prose, and input that is taken for none of them by mistake."""

import csv
import io
import random
from itertools import pairwise

import pytest

from streamlearn.errors import InputError
from streamlearn.settings import Settings
from streamlearn.text import prose
from streamlearn.text.fields import field_text
from streamlearn.text.notation import Notation, TextReader, sentence_notation


def read(data, source="", cuts=(), asking=False, notation=None, **given):
    """The texts with their lines, and the refusals."""
    settings, data = Settings(**given), data if isinstance(data, bytes) else data.encode()
    reader = TextReader(notation or sentence_notation(settings), settings, source, asking)
    chunks = [data[i:j] for i, j in pairwise(sorted({0, *cuts, len(data)}))]
    texts, refusals = [], []
    for lines in map(reader.feed, [*chunks, b""]):
        texts += zip(lines.numbers, lines.texts, strict=True)
        refusals += [refusal[:2] for refusal in lines.refusals]
    if settings.field:
        texts = [(line, field_text(text, settings.field)) for line, text in texts]
    return texts, sorted(refusals)


def column(data, source="a.csv", **given):
    texts, refusals = read(data, source, **{"field": "text"} | given)
    return [text for _, text in texts], refusals


@pytest.mark.parametrize("delimiter", ",;\t|")
def test_what_the_csv_module_writes_is_read_back_wherever_chunks_end(delimiter):
    rng = random.Random(delimiter)
    for _ in range(60):
        names = rng.sample(["id", "Text", "a b"], 3)
        letters = 'a ,;|"é' + rng.choice("\t\n")  # with both, TSV can read as having no quotes
        rows = [["x" + "".join(rng.choices(letters, k=4)) for _ in names] for _ in range(6)]
        file, quoting = io.StringIO(), rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
        csv.writer(file, delimiter=delimiter, quoting=quoting).writerows([names, *rows])
        data = file.getvalue().encode("utf-8-sig")
        cuts = rng.sample(range(len(data)), 9)
        expected = [row[names.index("Text")] for row in rows]
        for source in ("a.CSV", ""):
            assert column(data, source, cuts=cuts, notation=Notation(str)) == (expected, [])


@pytest.mark.parametrize(
    "data",
    [
        'Report, May\ntext,n\n"a, b",1\n"c ""d""",2',
        'sep=;\nid;text\n1;a, b\n2;"c ""d"""',
        'Text\n,\n TEXT ,id,\n"a, b",1,\n,,\n"c ""d""",2,,\n',
        'id, "text"\n1, "a, b"\n2, "c ""d"""',
        '```\ntext\na, b\n"c ""d"""\n```',
        'id,text\n1,"a, b"\nid,text\n2,c "d"\n',
        'Text\ttext\nx\ta, b\ny\tc "d"\n',
    ],
)
def test_tables_as_people_save_them(data):
    assert column(data) == (["a, b", 'c "d"'], [])


def test_a_sentence_with_the_name_of_its_column():
    assert column("text\ncall, text, or write\n") == (["call, text, or write"], [])


def test_tsv_without_quoting():
    texts = ['"Hi," she said', '"one', 'two"', '"open', "plain"]
    data = "text\tn\n" + "".join(f"{text}\t1\n" for text in texts)
    assert column(data, "a.tsv") == (texts, [])


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (b"2,b, c,x", "the row has 4 cells and the header 3; put a text"),
        (b"b,x", "the row has 2 cells"),
        (b'2,"b,x', "stray or unclosed quote"),
        (b'2,"b" c,x', "stray or unclosed quote"),
        (b"2,\xff,x", "not valid utf-8"),
    ],
)
def test_a_row_whose_cells_may_have_slipped_costs_only_itself(row, cause):
    texts, [(line, said)] = column(b"id,text,tag\n1,a,x\n" + row + b"\n3,d,x\n")
    assert (texts, line) == (["a", "d"], 3) and cause in said


def test_a_cell_is_not_learned_without_one_of_its_lines():
    texts, refusals = column(b'id,text\n1,"a\n\xff\nb"\n2,c\n')
    assert texts == ["c"] and [line for line, _ in refusals] == [2, 3]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("Report\nid,utterance\n1,a\n", "no column 'text'; it has id, utterance"),
        ("id,said,type\n1,hi,text\n2,ho,call\n", "no column 'text'; it has id, said, type"),
        (b"n\xb0,text\n" + b"1,a\n" * 40, "line 1: the line is not valid utf-8"),
        ("text,id,text\na,1,b\n", "two columns have the name"),
    ],
)
def test_a_table_without_the_column(data, cause):
    with pytest.raises(InputError, match=cause):
        column(data)


def test_a_plain_line_does_for_a_field_only_when_that_is_safe():
    data = 'a b\n{"TEXT": " c\\r\\n"}\n'
    assert column(data, "", asking=True)[0] == ["a b", " c\r\n"]
    assert column(data, "", plain=True)[0] == data.splitlines()
    with pytest.raises(InputError, match="not JSON"):
        column(data, "")


@pytest.mark.parametrize(
    ("data", "source", "flag"),
    [
        ("id,text,intent\n1,turn it on,on\n", "", r"--field \(id, text, intent\)"),
        ("id\tsentence\n1\tturn it on\n2\tgo\n", "", r"--field \(id, sentence\)"),
        ("text\ngo\n", "a.csv", r"--field \(text\)"),
        ('{"n": 1, "a": {"b": "go"}}\n', "", r"--field \(a.b\)"),
        ('[\n{\n"text": "go"\n', "a.json", "jq -c"),
        ("我爱你。\n", "", "--tokens chars"),
        (
            "Title\n私は猫が好きです。\nＰＣを 買いました、それから帰りました。\n",
            "",
            "--tokens chars",
        ),
        ("ฉันชอบแมวมากที่สุด และเขาก็ชอบสุนัขมาก\n", "", "--tokens chars"),
        ("# trees\n[[the] dog] barks\n[it] rains\n", "", "with --trees"),
        ("( (S (NP (DT the) (NN dog))\n (VP barks)))\n", "", "phrase-structure"),
    ],
)
def test_input_of_another_form_is_refused_with_its_flag(data, source, flag):
    with pytest.raises(InputError, match=flag + ".*--plain"):
        read(data, source)
    for way_out in ({"plain": True}, {"token_rules": 1}, {"tokens": "log"}):
        assert len(read(data, source, **way_out)[0]) == data.count("\n")


def test_the_script_of_a_column_counts_too():
    with pytest.raises(InputError, match="--tokens chars"):
        column("id,text\n1,我喜欢猫。\n")
    assert column("id,text\n1,我喜欢猫。\n", tokens="chars") == (["我喜欢猫。"], [])


@pytest.mark.parametrize(
    "data",
    [
        "yes, please\nno, thank you\n",
        "a,b\na,a\n",
        "the\tdog\nthe\tcat\n",
        "我 喜欢 猫 。\n私 は インターネット が 好き です 。\nฉัน ชอบ แมว\n",
        "나는 고양이를 좋아합니다.\n",
        "the word 寿司 means sushi\n",
        "[ a ] b\n[ [ a ] b ] b\n",
        "[INFO] the disk is full\n",
        "(+ 1 (f x))\n( A + B )\n",
        "{ a ; b }\n{}\n",
    ],
)
def test_sentences_that_only_look_a_little_like_those_are_taken(data):
    assert [text for _, text in read(data)[0]] == data.splitlines()


PROSE = """Dr. Smith paid $3.50 for
it. Was that too
much? No!

A heading

我喜欢
猫。他喜欢狗。
"""
SENTENCES = [(1, "Dr. Smith paid $3.50 for it."), (2, "Was that too much?"), (3, "No!")]
SENTENCES += [(5, "A heading"), (7, "我喜欢猫。"), (8, "他喜欢狗。")]


def test_prose_is_cut_into_sentences():
    assert read(PROSE, prose=True, cuts=range(len(PROSE.encode()))) == (SENTENCES, [])
    german = read("Er kam am 3. Mai. Gut.", prose=True, prose_language="de")[0]
    assert german == [(1, "Er kam am 3. Mai."), (1, "Gut.")]


def test_an_endless_paragraph_is_not_held(monkeypatch):
    monkeypatch.setattr(prose, "HELD", 100)
    settings = Settings(prose=True)
    lines = TextReader(Notation(str), settings).feed(b"It rains. The\ndog ran. " * 100)
    assert len(lines.texts) > 180 and set(lines.texts) == {"It rains.", "The dog ran."}


def test_no_sentence_is_learned_without_one_of_its_lines():
    texts, refusals = read(b"The dog\n\xff\nran.\n\nIt rains.", prose=True)
    assert texts == [(5, "It rains.")] and [line for line, _ in refusals] == [1, 2]


def test_prose_in_a_column():
    texts, _ = read('id,text\n1,"It rains. Go\nhome"\n2,Stay.\n', field="text", prose=True)
    assert texts == [(2, "It rains."), (2, "Go home"), (4, "Stay.")]
