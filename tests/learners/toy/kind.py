"""The least that a learner can be: it accepts any string of the tokens that it has seen.

Its versions are stored as data: each has a note with all of its tokens.
"""

from contextlib import nullcontext

from streamlearn.errors import InputError
from streamlearn.grammar.cfg import Grammar, Nonterminal
from streamlearn.learners.base import Hypothesis, Kind, Model, verdict
from streamlearn.store.events import NewVersion, Withdrawal
from streamlearn.store.journal import Step

TOKENS, WITHDRAWN = "tokens", "withdrawn"


class ToyKind(Kind):
    takes = ("tokens", "lowercase")

    def model(self, state):
        return ToyModel(self.settings, state)

    def hypothesis(self, state, version):
        with state.journal() as journal:
            versions = [(), *(tokens for _, tokens in journal.notes(TOKENS))]
        return Vocabulary(self.settings, state, version, versions[version])


class Vocabulary(Hypothesis):
    def __init__(self, settings, state, version, tokens):
        super().__init__(settings, state, version)
        self.tokens = frozenset(tokens)

    def check(self, items):
        return [verdict(None if self.tokens >= set(item) else "unknown token") for item in items]

    def grammar(self, raw=False):
        words = Nonterminal("Word", tuple((token,) for token in sorted(self.tokens)))
        return Grammar((Nonterminal("S", ((1,), (1, 0))), words)).trimmed()


class ToyModel(Model):
    version = count = 0

    def __init__(self, settings, state):
        self.settings, self.state, self.sample = settings, state, set()
        with state.journal() if state else nullcontext() as journal:
            if journal:
                self.version, self.count, *_ = journal.head()
                gone = {number for _, number in journal.notes(WITHDRAWN)}
                self.sample = {item for n, item in self._stored(journal) if n not in gone}

    def hypothesis(self):
        tokens = {token for sentence in self.sample for token in sentence}
        return Vocabulary(self.settings, self.state, self.version, tokens)

    def snapshot(self):
        return {"tokens": sorted(self.hypothesis().tokens)}

    def learn(self, items, origin):
        steps, verdicts = [], []
        for item in items:
            self.count += 1
            verdicts += self.hypothesis().check([item])
            if item not in self.sample:
                self.sample.add(item)
                steps.append(Step([item], [self.count]))
            if reason := verdicts[-1].reason:
                steps.append(self._publish(NewVersion, item, reason=reason))
        return Step().then(*steps), verdicts

    def forget(self, items):
        if not self.sample.issuperset(items):
            raise InputError("that was never fed")
        self.sample.difference_update(items)
        with self.state.journal() as journal:
            notes = [(WITHDRAWN, n) for n, item in self._stored(journal) if item in items]
        texts = list(map(" ".join, items))
        return Step(notes=notes).then(self._publish(Withdrawal, items[-1], withdrawn=texts))

    def _publish(self, event, item, **fields):
        self.version += 1
        made = event(version=self.version, n=self.count, sentence=" ".join(item), **fields)
        return Step(notes=[(TOKENS, self.snapshot()["tokens"])], events=[made])

    def _stored(self, journal):
        return [pair for first, run in journal.items() for pair in enumerate(run, first)]
