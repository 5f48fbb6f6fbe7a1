"""CoNLL-U and brackets, from bytes to trees."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from streamlearn.errors import InputError
from streamlearn.settings import Settings
from streamlearn.text import brackets, conllu
from streamlearn.text.notation import TextReader
from streamlearn.text.trees import tree_notation
from streamlearn.trees.tree import Example, Tree, checked
from tests.learners.dependency.strategies import trees

fuzz = settings(max_examples=150, deadline=None, derandomize=True)


def row(number, form, head, lemma="_", upos="_"):
    return f"{number}\t{form}\t{lemma}\t{upos}\t_\t_\t{head}\tdep\t_\t_\n"


def block(*heads, name="s1"):
    return f"# sent_id = {name}\n" + "".join(row(n, f"w{n}", h) for n, h in enumerate(heads, 1))


def read(data, size=1 << 16, **flags):
    """The trees, and each refusal as its line and cause."""
    chosen = Settings(trees=True, **flags)
    notation = tree_notation(chosen)
    reader, data = TextReader(notation, chosen), data if isinstance(data, bytes) else data.encode()
    examples, refusals = [], []
    for chunk in [*(data[at : at + size] for at in range(0, len(data), size)), b""]:
        parsed = notation.parse(reader.feed(chunk))
        examples += parsed.items
        refusals += [(one.line + one.below, one.cause) for one in parsed.refusals]
    return examples, sorted(refusals)


TREEBANK = (
    "# newdoc id = a\n\n# sent_id = 1\n# text = Don't pay 10 000 #\n"
    + row("1-2", "Don't", "_")
    + row(1, "Do", 3, "do", "AUX")
    + row(2, "n't", 3, "not", "PART")
    + row(3, "pay", 0, "pay", "VERB")
    + row("3.1", "gone", "_")
    + row(4, "10 000", 3, "_", "NUM")
    + row(5, "#", 4, "#", "SYM")
    + "\n\n# fragment = yes\n"
    + row(1, "_", 0, "_", "SYM")
)
HEADS = (3, 3, 0, 3, 4)
READ = [
    Example(Tree(("Do", "n't", "pay", "10 000", "#"), HEADS)),
    Example(Tree(("_",), (0,)), True),
]


@pytest.mark.parametrize("size", [1, 7, 1 << 16])
@pytest.mark.parametrize(
    "saved",
    [
        TREEBANK,
        TREEBANK.rstrip(),
        "\ufeff" + TREEBANK.replace("\n", "\r\n"),
        TREEBANK.replace("\n", " \t\n"),
    ],
)
def test_conllu_as_treebanks_have_it(saved, size):
    assert read(saved, size) == (READ, [])


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ({"label": "lemma"}, ("do", "not", "pay", "10 000", "#")),
        ({"label": "upos"}, ("AUX", "PART", "VERB", "NUM", "SYM")),
        ({"lowercase": True}, ("do", "n't", "pay", "10 000", "#")),
    ],
)
def test_the_label_picks_the_word(flags, words):
    assert read(TREEBANK, **flags)[0][0].tree == Tree(words, HEADS)


@pytest.mark.parametrize(
    ("bad", "flags", "line", "cause"),
    [
        (block(0, 3, 2), {}, 4, "cycle"),
        (block(2, 1), {}, 2, "cycle"),
        (block(0, 1, 0), {}, 4, "two roots"),
        (block(0, 9), {}, 3, "no such word"),
        (block(0, "_"), {}, 3, "HEAD"),
        (block(0, "-1"), {}, 3, "HEAD"),
        (block(0, "9" * 5000), {}, 3, "HEAD"),
        (block(3, 0, 2), {}, 2, "--lift"),
        (block(0) + "2\tshort\n", {}, 3, "2 columns"),
        (block(0) + row(3, "gap", 1), {}, 3, "2 is due"),
        (block(0) + row(1, "again", 0), {}, 3, "blank line"),
        (block(0) + row(2, "", 1), {}, 3, "FORM"),
        (block(0, 1).replace("\t", " "), {}, 2, "no tabs"),
        (block(0, 1).replace("w1", "w\0"), {}, 2, "NUL"),
        (block(0, 1).replace("w2", "w\0"), {}, 3, "NUL"),
        (block(0, 1), {"label": "upos"}, 2, "UPOS"),
        (block(0, 1), {"label": "lemma"}, 2, "LEMMA"),
        (block(0, 1, 1), {"max_tokens": 2}, 2, "--max-tokens"),
        (block(0, 1, 1, 1), {"max_line": 70}, 4, "--max-line"),
        ("# sent_id = s1\n# fragment = maybe\n" + row(1, "a", 0), {}, 3, "yes or no"),
    ],
)
def test_a_bad_sentence_is_refused_whole_with_its_id_and_line(bad, flags, line, cause):
    examples, [(at, message)] = read(f"before\n\n{bad}\nafter\n", **flags)
    assert [example.tree.sentence for example in examples] == ["before", "after"]
    assert at == line + 2
    assert message.startswith("sentence s1: ") and cause in message


def test_lift_makes_a_tree_projective():
    assert read(block(3, 0, 2), lift=True) == ([Example(Tree(("w1", "w2", "w3"), (2, 0, 2)))], [])


@pytest.mark.parametrize(
    ("line", "words", "heads", "fragment"),
    [
        ("[[the] dog] chases [[a] cat]", "the dog chases a cat", (2, 3, 0, 5, 3), False),
        ("[[[the]dog]barks]", "the dog barks", (2, 3, 0), False),
        ("fragment: [the] dog", "the dog", (2, 0), True),
        ("# fragment = yes\n[the] dog", "the dog", (2, 0), True),
        ('["\\""] "[" [5"]', '" [ 5"', (2, 0, 2), False),
        ("3\t[dogs]", "3 dogs", (0, 1), False),
    ],
)
def test_brackets(line, words, heads, fragment):
    assert read(line) == ([Example(Tree(tuple(words.split()), heads), fragment)], [])


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("the dog barks", "plain sentence"),
        ("1 2 3 4 5 6 7 8 9", "plain sentence"),
        ('he said "no', "plain sentence"),
        ("[the dog] barks", "both the head"),
        ("[[the] dog barks", "both the head"),
        ("[the] [dog]", "no root"),
        ("[] barks", "no head"),
        ("barks [loudly", "not closed"),
        ("barks]", "closes nothing"),
        ('[a] "dog', "not closed"),
        ('"\\q"', "escape"),
        ('"\\ud800"', "escape"),
        ('"\\u0000#"', "no word"),
        ("[" * 100_000, "not closed"),
        ("a\0", "NUL"),
    ],
    ids=lambda value: value[:20].replace("\0", ""),
)
def test_a_bad_line_is_refused_and_takes_nothing_else_along(line, cause):
    examples, [(at, message)] = read(f"before\n{line}\n# fragment = yes\nafter\n")
    assert examples == [brackets.parse("before"), brackets.parse("fragment: after")]
    assert at == 2 and cause in message


@fuzz
@given(trees(), st.booleans())
def test_what_is_written_is_read_back(tree, fragment):
    assert read(brackets.spell(tree, fragment)) == ([Example(tree, fragment)], [])
    stripped = tree._replace(words=tuple(word.strip() for word in tree.words))
    assert read("\n".join(conllu.spell(tree, "1"))) == ([Example(stripped)], [])


PIECES = [*TREEBANK.splitlines(keepends=True), *'[]"\\#\t\n\r\0 01_-.é', "fragment:", "a", "²"]


@fuzz
@given(
    st.lists(st.sampled_from(PIECES).map(str.encode) | st.binary(max_size=3), max_size=30),
    st.integers(1, 40),
    st.sampled_from(["form", "lemma", "upos"]),
)
def test_any_input_gives_sound_trees_or_refusals_however_it_is_cut(pieces, size, label):
    data = b"\n" + b"".join(pieces)  # the opening bytes of UTF-16 refuse a whole file
    examples, refusals = read(data, label=label)
    assert (examples, refusals) == read(data, size, label=label)
    for tree, fragment, _ in examples:
        assert checked(tree) == tree
        assert brackets.parse(brackets.spell(tree, fragment)) == Example(tree, fragment)


@pytest.mark.parametrize(
    "name", ["en_atis-ud-test.conllu", "en_ewt-ud-dev.conllu", "vi_vtb-ud-test.conllu"]
)
def test_real_treebanks(data, name):
    saved = (data / "corpora/trees" / name).read_bytes()
    examples, refusals = read(saved, lift=True, label="lemma")
    assert not refusals and len(examples) == saved.count(b"# sent_id")
    words = sum(line.partition(b"\t")[0].isdigit() for line in saved.split(b"\n"))
    assert sum(len(example.tree.words) for example in examples) == words
    assert all("--lift" in cause for _, cause in read(saved)[1])


@pytest.mark.parametrize(
    "columns", ["ID FORM UPOS HEAD DEPREL", "DEPREL HEAD PARSEME:MWE FORM", "FORM ID HEAD DEPREL"]
)
def test_conllu_plus_is_read_by_the_line_that_names_its_columns(columns):
    cells = {"ID": "12", "FORM": ["#", "wins"], "UPOS": "XX", "HEAD": "20", "PARSEME:MWE": "**"}
    cells["DEPREL"] = ["nsubj", "root"]
    rows = ["\t".join(cells[name][row] for name in columns.split()) for row in (0, 1)]
    lines = [f"# global.columns = {columns}", "# sent_id = 1", *rows, "", *rows, "", "[a] b", ""]
    wanted = Example(Tree(("#", "wins"), (2, 0)), False, ("nsubj", "root"))
    assert read("\n".join(lines)) == ([wanted, wanted, brackets.parse("[a] b")], [])
    items, [refusal] = read("\n".join([*lines, rows[0] + "\tmore", rows[1], "", *rows]))
    assert len(items) == 4 and "global.columns names" in str(refusal)


def test_conllu_plus_needs_heads_and_labels():
    with pytest.raises(InputError, match="names no HEAD"):
        read("# global.columns = ID FORM\n1\ta\n")
    with pytest.raises(InputError, match="names no FORM column; see --label"):
        read("# global.columns = ID UPOS HEAD\n1\tX\t0\n")


def test_lift_hangs_further_roots_under_the_first():
    tree = Tree(tuple("abcd"), (2, 0, 0, 0))
    text = "\n".join(conllu.spell(tree, "1", "form", ("nsubj", "", "", "")))
    assert "--lift" in str(read(text)[1])
    lifted = Example(tree._replace(heads=(2, 0, 2, 2)), False, ("nsubj", "root", "", ""))
    assert read(text, lift=True) == ([lifted], [])
