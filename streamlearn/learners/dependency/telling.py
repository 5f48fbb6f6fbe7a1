"""The answers of `why` about trees, for people. #17 is the input that came 17th."""

import shutil
from collections.abc import Iterator

from streamlearn.text.arcs import draw
from streamlearn.text.columns import table
from streamlearn.trees.tree import Tree
from streamlearn.wording import Facts, counted, indented, quoted, unknown_token

EXPECTED = 8  # words that are listed


def verdict(facts: Facts) -> Iterator[str]:
    tree = Tree(facts["words"], facts["heads"])
    yield from ["", *draw(tree, shutil.get_terminal_size().columns - 2), ""]
    if source := facts["source"]:
        said = "a sentence" if source["member"] else "no sentence"
        yield (
            f"It is {_source(source)}" + f": {said}." * ("answer" in source) + "." * ("n" in source)
        )
    if "word" in facts:
        word = tree.words[facts["word"] - 1]
        if not facts["has"]:
            yield unknown_token(word, facts["like"])
            return
        yield f"Word {facts['word']} needs a rule  … -> {facts['needs']}"
        yield f"There is none. {quoted(word)} has {counted(facts['has_count'], 'rule')}:"
        yield from indented(facts["has"] + ["…"] * (facts["has_count"] > len(facts["has"])))
    elif rules := facts.get("rules"):
        if facts["reason"]:
            yield f"It is an {rules[0]['name']}, which is only part of a sentence."
        yield from _rules({row["rule"]: row["from"] for row in rules}, facts["tree"])
    elif facts["accepted"]:
        yield "It was given as a fragment, and no sentence is known to hold it yet."


def no_tree(facts: Facts) -> Iterator[str]:
    """Of a plain sentence that is rejected."""
    tokens, position, expected = facts["tokens"], facts["position"], facts["expected"]
    yield from (unknown_token(*each) for each in facts["unknown"].items())
    if facts["unknown"]:
        return
    if position == len(tokens):
        yield "It is only the beginning of a sentence."
    else:
        yield f"No sentence begins {quoted(' '.join(tokens[: position + 1]))}."
    if expected:
        more = f" and {len(expected) - EXPECTED:,} more" * (len(expected) > EXPECTED)
        where = f"After {quoted(tokens[position - 1])}" if position else "First"
        yield f"{where} can come {', '.join(map(quoted, expected[:EXPECTED]))}{more}."


def subtrees(facts: Facts) -> Iterator[str]:
    for phrase, names in zip(facts["phrases"], facts["names"], strict=True):
        yield f"{phrase}  is {' and '.join(names) or 'part of no sentence'}"
    if facts["contexts"]:
        same = facts["same_class"]
        yield from ["", "No context has told them apart:" if same else "This tells them apart:"]
    for row in facts["contexts"]:
        yield f"  {row['context']}"
        yield from table(
            ["    " + ("accepted" if one["accepted"] else "rejected"), one["tree"], _source(one)]
            for one in row["trees"]
        )


def _source(known: Facts) -> str:
    if "n" in known:
        return f"input #{known['n']}"
    return f"the oracle's answer {known['answer']}" if "answer" in known else ""


def _rules(precedents: dict[str, Facts | None], tree: str) -> Iterator[str]:
    """Each with the first known tree that uses it, and then those trees."""
    yield from table(
        [rule, f"as in {_source(one)}" if one else ""] for rule, one in precedents.items()
    )
    cited = {
        _source(one): one["tree"] for one in precedents.values() if one and one["tree"] != tree
    }
    yield from [""] * bool(cited) + table(map(list, cited.items()))
