"""A small language with recursion, and a little treebank with relations."""

from streamlearn.text import conllu
from streamlearn.trees.tree import Example
from tests.learners.dependency.paper import grammar, tree

NOUNS = ("hen", "cow", "ram", "pig")
FARM = grammar(
    "S -> N eats | N nudges N\nP -> beside N\nD -> this | that\nN -> "
    + " | ".join(f"D {noun} | D {noun} P" for noun in NOUNS)
)
FARM_SAMPLE = [
    "[[this] hen] eats",
    "[[that] cow] nudges [[this] ram]",
    "[[this] pig [beside [[that] hen]]] eats",
    "[[that] ram [beside [[this] cow]]] nudges [[that] pig]",
    "[[this] hen [beside [[that] cow [beside [[that] pig]]]]] eats",
]

BANK = [
    Example(tree(text), False, tuple(relations.split()))
    for text, relations in [
        ("[[the] dog] barks [.]", "det nsubj root punct"),
        ("[we] saw [[a] star] [.]", "nsubj root det obj punct"),
        ("[we] saw [[a] dog] [[with] [a] lens] [.]", "nsubj root det obj case det obl punct"),
        ("[we] saw [[the] star] [[with] [the] lens] [.]", "nsubj root det obj case det obl punct"),
        ("[we] saw [[a] dog [[with] [a] bone]] [.]", "nsubj root det obj case det nmod punct"),
        (
            "[[the] dog] saw [[a] dog] [[with] [a] bone] [.]",
            "det nsubj root det obj case det obl punct",
        ),
        ('["New York"] barks [.]', "nsubj:pass root punct"),
    ]
]


def as_conllu(examples):
    blocks = [
        conllu.spell(one.tree, str(n), "form", one.relations) for n, one in enumerate(examples)
    ]
    return [row for block in blocks for row in block]
