"""Grammars to learn, samples of them, and ways to damage a line. scripts/ uses these too."""

from random import Random

from streamlearn.grammar.cfg import Grammar, Nonterminal
from streamlearn.grammar.parser import Parser

LONGEST = 40


class Target:
    """A PCFG. `rules` maps a name to its bodies, each with its odds. The first is the start."""

    def __init__(self, rules, lexicon=None):
        self.size = sum(map(len, rules.values()))  # without the words
        self.rules = rules | (lexicon or {})
        places = {name: place for place, name in enumerate(self.rules)}
        self.grammar = Grammar(
            tuple(
                Nonterminal(name, tuple(tuple(map(places.get, body, body)) for body in bodies))
                for name, bodies in self.rules.items()
            )
        )
        self.accepts = Parser(self.grammar).accepts

    def attempt(self, rng):
        words, stack = [], [next(iter(self.rules))]
        while stack and len(words) + len(stack) <= LONGEST:
            if bodies := self.rules.get(symbol := stack.pop()):
                stack += reversed(rng.choices(list(bodies), list(bodies.values()))[0])
            else:
                words.append(symbol)
        return None if stack else tuple(words)

    def sample(self, size, rng):
        found = []
        while len(found) < size:
            if sentence := self.attempt(rng):
                found.append(sentence)
        return found

    def task(self, size, seed, tests=500):
        """Sentences to learn from, distinct good ones not among them, and near misses of those."""
        rng = Random(seed)
        train = self.sample(size, rng)
        seen, good, bad = set(train), [], []
        for _ in range(40 * tests):
            if len(good) < tests and (sentence := self.attempt(rng)) and sentence not in seen:
                seen.add(sentence)
                good.append(sentence)
        words = sorted({word for sentence in train for word in sentence})
        for _ in range(20 * tests):
            if len(bad) < tests:
                miss = rng.choice(SLIPS)(list(rng.choice(good)), rng, words, good)
                bad += [tuple(miss)] if miss and not self.accepts(miss) else []
        return train, good, bad


def written(**rules):
    return Target(
        {
            name: {tuple(body.split()): odds for body, odds in bodies.items()}
            for name, bodies in rules.items()
        }
    )


CLASSICS = {
    "anbn": written(S={"a S b": 2, "a b": 1}),
    "palindromes": written(S={"a S a": 3, "b S b": 3, "a a": 1, "b b": 1, "a": 1, "b": 1}),
    "dyck": written(S={"P": 3, "P S": 1}, P={"( )": 3, "[ ]": 3, "( S )": 2, "[ S ]": 2}),
    "arithmetic": written(
        E={"T": 2, "E + T": 1}, T={"F": 3, "T * F": 1}, F={"x": 3, "y": 3, "( E )": 1}
    ),
}

AGREEMENT = written(
    S={"the One P sleeps": 1, "the Many P sleep": 1, "the One P sees N": 1, "the Many P see N": 1},
    P={"Near N": 1},
    N={"the One": 1, "the Many": 1},
    Near={"near": 1, "behind": 1, "under": 1},
    One={"dog": 1, "cat": 1, "hen": 1, "fox": 1},
    Many={"dogs": 1, "cats": 1, "hens": 1, "foxes": 1},
)


def random_target(seed):
    """4 to 7 nonterminals of 2 or 3 rules, over 8 to 14 classes of 1 to 4 words.

    Some nonterminal is recursive, and 2,000 sentences have at least 800 distinct ones.
    """
    rng = Random(seed)
    while True:
        heads = [f"N{number}" for number in range(rng.randint(4, 7))]
        kinds = [f"C{number}" for number in range(rng.randint(8, 14))]
        rules = {head: {} for head in heads}
        for place, head in enumerate(heads):
            for number in range(rng.randint(2, 3)):
                # A first rule names only later nonterminals, so each has a phrase.
                allowed = heads if number else heads[place + 1 :]
                body = [
                    rng.choice(allowed if allowed and rng.random() < 0.4 else kinds)
                    for _ in range(rng.choice((1, 2, 2, 3, 3, 4)))
                ]
                if len(body) > 1 or body[0] not in heads[: place + 1]:
                    rules[head][tuple(body)] = rng.uniform(1, 3) * (1 if number else 2)
        lexicon = {
            kind: {(f"{kind.lower()}{letter}",): rng.uniform(1, 3) for letter in letters}
            for kind in kinds
            for letters in ["abcd"[: rng.randint(1, 4)]]
        }
        below = {head: _below(head, rules) for head in heads}
        if below["N0"] | {"N0"} == set(heads) and any(head in below[head] for head in heads):
            target = Target(rules, lexicon)
            tries = [target.attempt(rng) for _ in range(2000)]
            if tries.count(None) <= 20 and len(set(tries)) >= 800:
                return target


def _below(head, rules):
    found, stack = set(), [head]
    while stack:
        new = {symbol for body in rules[stack.pop()] for symbol in body if symbol in rules} - found
        found |= new
        stack += new
    return found


def _swap(line, rng, words, others):
    at = rng.randrange(max(1, len(line) - 1))
    return line[:at] + line[at : at + 2][::-1] + line[at + 2 :]


def _insert(line, rng, words, others):
    line.insert(rng.randint(0, len(line)), rng.choice(words))
    return line


def _delete(line, rng, words, others):
    del line[rng.randrange(len(line))]
    return line


def _replace(line, rng, words, others):
    line[rng.randrange(len(line))] = rng.choice(words)
    return line


def _cut(line, rng, words, others):
    return line[: rng.randrange(len(line))]


def _join(line, rng, words, others):
    return line + list(rng.choice(others))


def _shuffle(line, rng, words, others):
    return rng.sample(line, len(line))


def _move(line, rng, words, others):
    word = line.pop(rng.randrange(len(line)))
    line.insert(rng.randint(0, len(line)), word)
    return line


def _stutter(line, rng, words, others):
    at = rng.randrange(len(line))
    return line[: at + rng.randint(2, 3)] + line[at:]


def _foreign(line, rng, words, others):
    return [f"x{rng.randrange(1000)}" for _ in range(rng.randint(1, 8))]


def _reverse(line, rng, words, others):
    return line[::-1]


def _gap(line, rng, words, others):
    at = rng.randrange(len(line))
    return line[:at] + line[at + rng.randint(2, 4) :]


def _twice(line, rng, words, others):
    return rng.choice(SLIPS)(
        rng.choice(SLIPS)(line, rng, words, others) or words[:1], rng, words, others
    )


def _prompt(line, rng, words, others):
    return [rng.choice(("$", ">", "#")), *line]


def _interleave(line, rng, words, others):
    at = rng.randint(1, len(line))
    return [*line[:at], *rng.choice(others), *line[at:]]


def _misspell(line, rng, words, others):
    line[rng.randrange(len(line))] += rng.choice("qwxyz")
    return line


def _exchange(line, rng, words, others):
    one, other = rng.randrange(len(line)), rng.randrange(len(line))
    line[one], line[other] = line[other], line[one]
    return line


def _rotate(line, rng, words, others):
    at = rng.randrange(len(line))
    return line[at:] + line[:at]


SLIPS = (_swap, _insert, _delete, _replace)  # what the learner knows as slips
BREAKS = (_cut, _join, _shuffle, _move, _stutter, _foreign)  # it has no model of these
# Nor of these, which came after its search for slips was finished.
UNFORESEEN = (_reverse, _gap, _twice, _prompt, _interleave, _misspell, _exchange, _rotate)


def corrupted(sentences, kinds, seed, percent=1):
    rng = Random(seed)
    words = sorted({word for sentence in sentences for word in sentence})
    lines = list(sentences)
    for at in rng.sample(range(len(lines)), len(lines) * percent // 100):
        lines[at] = tuple(rng.choice(kinds)(list(lines[at]), rng, words, sentences)) or lines[at]
    return lines
