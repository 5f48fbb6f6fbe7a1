"""The loop: check an example, and on a failure change the table until it is derived."""

from collections import Counter
from collections.abc import Iterable, Mapping

from streamlearn.learners.strings.mining.audit import Auditor
from streamlearn.learners.strings.mining.explain import Explainer
from streamlearn.learners.strings.mining.fill import Filler
from streamlearn.learners.strings.mining.guesses import first_atoms, guesses, twins
from streamlearn.learners.strings.mining.leaves import LeafFinder
from streamlearn.learners.strings.mining.prune import prune
from streamlearn.learners.strings.mining.shrink import Shrinker
from streamlearn.learners.strings.mining.table import Phrase, Rule, Table
from streamlearn.learners.strings.mining.teacher import Answer, Dialogue, Teacher
from streamlearn.learners.strings.mining.tokens import Tokens
from streamlearn.learners.strings.mining.widen import Widener

# An example that needs more than this is set aside, so that no input can keep the learner going.
MOST_CHANGES, MOST_CHANGES_FOR_A_GUESS = 40, 2
LONGEST_RESIDUE = 200  # tokens
MOST_RULES = 400
MOST_TURNS = 4  # of repairing and explaining again what that has lost
SHORT = 300  # characters of an example that is cheap to parse


class Miner:
    def __init__(self, answers: dict[str, Answer]) -> None:
        self.table, self.teacher = table, teacher = Table(), Teacher(answers)
        self._finder, self._filler = LeafFinder(table, teacher), Filler(table, teacher)
        self._shrinker = Shrinker(table, teacher)
        self._explainer = Explainer(table, teacher, self._finder, self._filler)
        self._widener = Widener(table, teacher, self._finder)
        self._auditor = Auditor(table, teacher, self._filler, self._needed)
        self.examples: dict[str, None] = {}
        self.unexplained: set[str] = set()
        self.is_audited = True  # whether it has rested since its last change
        self._residues: dict[str, None] = {}
        self._changes: Counter[str] = Counter()
        self._has_atoms = False

    @property
    def samples(self) -> tuple[int, int]:
        """Of the latest samples, how many the oracle accepted and how many it judged."""
        return sum(self._auditor.recent), len(self._auditor.recent)

    def learn(self, example: str) -> Dialogue[bool]:
        """True if the example was not derived."""
        self._take(example)
        if self.table.derives(example):
            return False
        self.is_audited = False
        yield from self._cover(example)
        yield from self._cover_all()
        return True

    def rest(self, corrections: Mapping[str, bool]) -> Dialogue[bool]:
        """Do what is too dear to do for each example. False if there was nothing to do."""
        for text, member in corrections.items():
            if member != self.table.derives(text):
                self.is_audited = False
                self._take(text) if member else self._auditor.note_refusal(text)
        if self.is_audited:
            return False
        self.unexplained.clear()  # they get another try, now that more is known
        yield from self._cover_all()
        yield from self._try_twins()
        yield from self._try(guesses(self.table))
        prune(self.table, self._needed())
        for _ in range(MOST_TURNS):
            yield from self._auditor.audit(thorough=True)
            if not (yield from self._cover_all()):
                break
        self.is_audited = True
        return True

    def _take(self, example: str) -> None:
        self.examples[example] = None
        self.teacher.give(example)
        self._auditor.note_words(example)

    def _needed(self) -> list[str]:
        """Texts that a change should not lose."""
        examples = [text for text in self.examples if len(text) < SHORT]
        return [*self._residues, *examples[:SHORT]]

    def _cover_all(self) -> Dialogue[bool]:
        """Explain again what repairs have lost. True if there was any."""
        start = self._changes.total()
        for _ in range(MOST_TURNS):
            before = self._changes.total()
            for example in self.examples:
                if example not in self.unexplained:
                    yield from self._cover(example)
            if self._changes.total() == before:
                break
        return self._changes.total() > start

    def _cover(self, example: str) -> Dialogue[None]:
        table, teacher, trail = self.table, self.teacher, [example]
        while True:
            while trail and table.derives(trail[-1]):
                trail.pop()
            if not trail:
                return
            self._changes[example] += 1
            most = MOST_CHANGES if example in self.examples else MOST_CHANGES_FOR_A_GUESS
            if self._changes[example] > most:
                break
            teacher.step = "shrink"
            yield from self._finder.screen(Tokens(trail[-1], table))
            yield from self._shrinker.shrink(trail)
            if not (yield from self._explain(trail[-1], flat=example not in self.examples)):
                break
            yield from self._auditor.audit(thorough=False)
            if not self._has_atoms and (atoms := list(first_atoms(table))):
                self._has_atoms = True
                yield from self._try(atoms)
        self.unexplained.add(example)

    def _explain(self, residue: str, *, flat: bool) -> Dialogue[bool]:
        table, teacher, old = self.table, self.teacher, self.table.rules[:]
        if len(Tokens(residue, table)) > LONGEST_RESIDUE or len(table.rules) > MOST_RULES:
            return False
        teacher.step = "explain"
        done = (yield from self._widener.widen(residue)) or (
            yield from self._explainer.explain(residue, flat=flat)
        )
        born = [rule for rule in table.rules if rule not in old]
        if done:
            self._residues[residue] = None
            teacher.step = "fill"
            yield from self._widener.find_text()
            yield from self._filler.fill()
            if (yield from self._widener.widen_slots()):
                yield from self._filler.fill()
            prune(table, self._needed(), born)
        return done

    def _try_twins(self) -> Dialogue[None]:
        table, self.teacher.step = self.table, "guess"

        def text_of(pair: tuple[Rule, Rule]) -> str:
            return table.spell(pair[1].context.around(*pair[1].witness))

        pairs = [pair for pair in twins(table) if not table.derives(text_of(pair))]
        for model, twin in (yield from self.teacher.each(pairs, text_of)):
            if model in table.rules and not table.derives(text_of((model, twin))):
                yield from self._filler.copy(model, twin)
                table.note_keywords(twin)
        yield from self._finder.reserve()

    def _try(self, phrases: Iterable[Phrase]) -> Dialogue[None]:
        table, self.teacher.step = self.table, "guess"
        texts = [text for text in map(table.spell, phrases) if not table.derives(text)]
        for text in (yield from self.teacher.each(texts, str)):
            yield from self._cover(text)
            self.unexplained.discard(text)
