"""Random target grammars, samples of them, and a teacher who knows one."""

import random
from itertools import islice

from streamlearn.learners.dependency.table.learner import TableLearner
from streamlearn.trees.forest import HOLE, Forest
from streamlearn.trees.ldg import DependencyGrammar, Recogniser, Rule
from streamlearn.trees.tree import Example


def random_grammar(rng, *, names, words, rules):
    """About `rules` useful rules, not as a rule deterministic, with up to three dependents each."""
    symbols = ["S"] + [f"X{number}" for number in range(1, names)]
    while True:
        made = []
        for number in range(rules):
            # The first rule of each name uses only later names, so that all generate something.
            first = number < names
            name = symbols[number] if first else rng.choice(symbols)
            choices = symbols[number + 1 :] if first else symbols
            arity = rng.choice([0, 1, 1, 2, 2, 3]) if choices else 0
            below = tuple(rng.choice(choices) for _ in range(arity))
            left = rng.randint(0, arity)
            made.append(Rule(name, below[:left], f"w{rng.randrange(words)}", below[left:]))
        grammar = DependencyGrammar(tuple(made)).trimmed()
        if len(grammar.rules) >= 0.9 * rules:
            return grammar


def random_trees(rng, grammar, count, *, depth=4):
    """Random derivations, which take the quickest way out below `depth`."""
    forest = Forest()
    by_name = {}
    for rule in grammar.rules:
        by_name.setdefault(rule.name, []).append(rule)
    way_out = {}
    while len(way_out) < len(by_name):
        for rule in [rule for rule in grammar.rules if way_out.keys() >= set(rule.below)]:
            way_out.setdefault(rule.name, rule)

    def derive(name, depth):
        rule = rng.choice(by_name[name]) if depth > 0 else way_out[name]
        below = [derive(each, depth - 1) for each in rule.below]
        return forest.node((rule.word, len(rule.left), *below))

    return [forest.tree(derive(grammar.start, depth)) for _ in range(count)]


def representative_sample(rng, grammar, *, fragments=0.0):
    """A tree for each useful transition of the grammar's deterministic automaton, shuffled.

    That covers the minimal automaton too. The share `fragments` of them come with no context.
    """
    automaton = Recogniser(grammar)
    forest = Forest()
    transitions = list(automaton.explore(forest))
    contexts = {
        state: HOLE for state, names in enumerate(automaton.states) if grammar.start in names
    }
    size = 0
    while size < len(contexts):
        size = len(contexts)
        for shape, state, node in rng.sample(transitions, len(transitions)):
            for position, below in enumerate(shape[2:]):
                if state in contexts and below not in contexts:
                    contexts[below] = forest.inside(contexts[state], forest.shapes[node], position)
    sample = [
        Example(forest.tree(node), fragment=True)
        if rng.random() < fragments
        else Example(forest.tree(forest.plug(contexts[state], node)))
        for _, state, node in transitions
        if state in contexts
    ]
    rng.shuffle(sample)
    return sample


def small_case(seed):
    """A random grammar of 3 to 20 rules and a representative sample, in part fragments for some."""
    rng = random.Random(seed)
    while True:
        names = rng.randint(2, 7)
        rules = rng.randint(names + 1, 3 * names - 1)
        grammar = random_grammar(rng, names=names, words=rng.randint(2, 8), rules=rules)
        if has_at_most(grammar, transitions=150):
            return grammar, representative_sample(rng, grammar, fragments=rng.choice([0, 0, 0.3]))


def large_case(seed, *, depth=4):
    """A random grammar of about 50 rules, and 500 of its trees that are representative."""
    rng = random.Random(seed)
    while True:
        names, words = rng.randint(8, 16), rng.randint(10, 40)
        grammar = random_grammar(rng, names=names, words=words, rules=52)
        if has_at_most(grammar, transitions=300):
            break
    sample = representative_sample(rng, grammar)
    sample += map(Example, random_trees(rng, grammar, 500 - len(sample), depth=depth))
    rng.shuffle(sample)
    return grammar, sample


def has_at_most(grammar, *, transitions):
    """A grammar's deterministic automaton can be too large for any small sample to cover."""
    return not any(islice(Recogniser(grammar).explore(Forest()), transitions, None))


def answer_all(learner, oracle, rng=None):
    while learner.questions:
        questions = list(learner.questions)
        if rng:
            rng.shuffle(questions)
        for question in questions:
            learner.answer(question, oracle(learner.tree(question)))


def teach(sample, oracle, *, full_audit=False, rng=None, core=TableLearner):
    learner = core()
    for example in sample:
        learner.add(example)
    learner.rest(full_audit=full_audit)
    answer_all(learner, oracle, rng)
    return learner


def grafts(trees, count):
    """Trees with one subtree replaced by another, both drawn from all the words."""
    forest, rng = Forest(), random.Random(0)
    splits = [split for tree in trees for split in forest.splits(forest.add(tree))]
    pairs = [(rng.choice(splits)[0], rng.choice(splits)[1]) for _ in range(count)]
    return [forest.tree(forest.plug(*pair)) for pair in pairs]


def slipping(oracle, share, seed):
    """It gives the wrong answer now and then, and so not always the same."""
    rng = random.Random(seed)
    return lambda tree: oracle(tree) != (rng.random() < share)
