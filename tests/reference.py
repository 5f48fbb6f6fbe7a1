"""Algorithms 1 and 2 of Clark and Eyraud as plainly as they can be written, to test against."""

from collections import defaultdict

from streamlearn.grammar.table import END_MARK, START_MARK


def spans(string):
    return [(i, j) for i in range(len(string)) for j in range(i + 1, len(string) + 1)]


class PlainGrammar:
    """Algorithm 1: the grammar of a sample's substitution graph, with every rule."""

    def __init__(self, sample=(), k=0, l=0):
        self.k, self.l = k, l
        sample = [self.pad(sentence) for sentence in sample]
        self.component = {s[i:j]: frozenset([s[i:j]]) for s in sample for i, j in spans(s)}
        by_context = defaultdict(set)
        for s in sample:
            for i, j in spans(s):
                if j - i >= k + l:
                    by_context[s[: i + k], s[j - l :]].add(s[i:j])
        for substitutable in by_context.values():
            merged = frozenset().union(*{self.component[u] for u in substitutable})
            self.component.update(dict.fromkeys(merged, merged))
        self.start = self.component[sample[0]] if sample else None
        self.heads = defaultdict(set)
        for u, head in self.component.items():
            for cut in range(1, len(u)):
                self.heads[self.component[u[:cut]], self.component[u[cut:]]].add(head)

    def pad(self, sentence):
        return (START_MARK,) * self.k + tuple(sentence) + (END_MARK,) * self.l

    def accepts(self, sentence):
        s = self.pad(sentence)
        if not sentence or any((token,) not in self.component for token in s):
            return False
        chart = {(i, i + 1): {self.component[s[i : i + 1]]} for i in range(len(s))}
        for i, j in sorted(spans(s), key=lambda span: span[1] - span[0])[len(s) :]:
            chart[i, j] = {
                head
                for cut in range(i + 1, j)
                for left in chart[i, cut]
                for right in chart[cut, j]
                for head in self.heads.get((left, right), ())
            }
        return self.start in chart[0, len(s)]


def plain_sgl(stream, k=0, l=0):
    """Algorithm 2. Returns which sentences were failures, and the last grammar."""
    grammar, failures = PlainGrammar((), k, l), []
    for n, sentence in enumerate(stream, 1):
        failures.append(not grammar.accepts(sentence))
        if failures[-1]:
            grammar = PlainGrammar(stream[:n], k, l)
    return failures, grammar
