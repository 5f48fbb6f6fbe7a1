"""The hot parts of the weighted learner, compiled. They hold no policy.

There are two units. `lexicon` finds word classes. `native` takes in all the rest, which knows no
words: it works on *shapes*, the sentences with each word replaced by its class.

    rules       a grammar with a count for each rule
    costs       its description length
    edits       a change to the counts, and what it would cost
    moves       the ways to rewrite a grammar; `replacing` and `restructuring` make them edits
    proposals   which moves are worth a try
    descent     one round of the best moves
    trie, chart the likeliest parse of a shape
    parses      the parses of a corpus, and the grammars that follow from them
    pruning     dropping rules that others can stand in for

The conventions are those of `streamlearn.compiled`. Costs are integers, in units of 1 / NAT nat.
"""
