"""The slot table: a grammar for plain text, learned from examples and membership queries.

A *rule* is a row of literals, gaps of white space and *slots*, or else one *leaf*, an open class
of words. The table says which rules may stand in which slots. An example that it derives costs no
query. For one that it does not, miner.py takes these steps until it does:

1. shrink.py cuts the example down to a *residue*: a smallest text that the oracle accepts and the
   table does not derive.
2. explain.py makes the cheapest change that derives the residue. holes.py lists the places for it,
   cover.py cuts a new rule into slots and literals, leaves.py and gaps.py find its words and white
   space, and change.py makes it. widen.py gives a leaf what it lacks.
3. fill.py asks which rules fit the new slots, and which slots take the new rule. kinship.py says
   which of those questions can be spared.
4. order.py chooses between two entries that owe their yes to the same text.
5. audit.py has samples checked, and repair.py and blame.py take back what a refused one rests on.

When the examples rest, guesses.py makes up some more, and prune.py drops what has become needless.

Nothing here does I/O. A step that needs answers is a generator, which yields its questions.
"""
