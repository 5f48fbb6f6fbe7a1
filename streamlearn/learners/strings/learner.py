"""The miner for a stream: examples and answers go in, and questions and versions come out.

What it is to do is a *script* of examples and of *rests*, the places where the input paused.
Questions come in rounds, and no answer is looked at until its round is complete. So the grammar
depends on the script and the answers, but not on who answered or in what order.

The work is one generator, which pauses whenever it waits. It is not kept across a restart, and is
not even begun while the examples are accepted. When it is needed, or when an example or an answer
is taken back, it starts afresh: it finds its old answers at hand, and asks nothing again.
"""

from __future__ import annotations

from collections.abc import Iterable
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from streamlearn.learners.strings.syntax import Syntax

if TYPE_CHECKING:
    from streamlearn.learners.strings.mining.miner import Miner
    from streamlearn.learners.strings.mining.teacher import Answer, Dialogue

REST = None


class Publication(NamedTuple):
    syntax: Syntax
    reason: str
    example: str  # the last that it has taken in, or the text that was corrected


class Progress(NamedTuple):
    """What a restart needs, besides the script, the answers and the last version."""

    done: int = 0  # entries of the script that the last version stands for
    is_audited: bool = True  # whether it has rested since its last failure
    samples: tuple[int, int] = (0, 0)  # of the latest, how many were accepted and how many judged


class Learner:
    def __init__(self) -> None:
        self.script: list[str | None] = []
        self.answers: dict[str, Answer] = {}
        self.corrected: dict[str, bool] = {}
        self.syntax, self.progress = Syntax(), Progress()
        self.questions: dict[str, None] = {}  # what is still unanswered of this round
        self.round = 0
        self.publications: list[Publication] = []  # for the caller to take away
        self._miner: Miner | None = None
        self._work: Dialogue[None] | None = None

    @property
    def pending(self) -> int:
        return sum(entry is not REST for entry in self.script[self.progress.done :])

    @property
    def is_auditing(self) -> bool:
        return bool(self.questions) and not self.pending

    def add(self, example: str, accepted: bool) -> None:
        """`accepted` says whether the last version accepts it."""
        is_level = self.progress.done == len(self.script)
        self.script.append(example)
        if accepted and is_level and not self._work:
            self.progress = self.progress._replace(done=len(self.script))
        elif example in self.questions:
            self.answer(example, True)

    def rest(self) -> bool:
        """The input has paused. False if that changes nothing."""
        is_level = self.progress.done == len(self.script)
        if self.script[-1:] in ([], [REST]) or (is_level and self.progress.is_audited):
            return False
        self.script.append(REST)
        return True

    def answer(self, text: str, member: Answer) -> None:
        self.answers[text] = member
        self.questions.pop(text, None)

    def correct(self, text: str, member: Answer) -> None:
        """An answer that the grammar has to agree with, whether or not it was asked for."""
        self.answers[text] = member
        self.corrected.pop(text, None)
        if member is not None:
            self.corrected[text] = member
        self._begin_again("corrected", text)

    def forget(self, examples: Iterable[str]) -> None:
        gone = list(examples)
        kept = [entry for entry in self.script if entry not in gone]
        self.script = [one for before, one in pairwise([REST, *kept]) if before is not one]
        self._begin_again("withdrawn", gone[0])

    def conclude(self) -> None:
        """Publish the best that the answers so far allow, in the middle of the work."""
        if self.questions and (syntax := self._best(self.script)) != self.syntax:
            self._publish(syntax, "budget", self._last_example(len(self.script)))

    def work(self) -> None:
        """Go on until answers are needed or nothing is left to do."""
        if not self.questions and (self._work or self.progress.done < len(self.script)):
            self._work = self._work or self._run()
            self.questions = dict.fromkeys(next(self._work))
            self.round += 1

    def _begin_again(self, reason: str, text: str) -> None:
        """It makes one version at once, even if the work has to wait before it has caught up."""
        self.script += [REST] * (self.script[-1:] not in ([], [REST]))
        self.progress = self.progress._replace(done=len(self.script))
        self._work, self.questions = self._run(), {}
        self.work()
        if self.questions:
            self.progress = self.progress._replace(done=len(self.script) - 1)
        syntax = self._best(self.script)
        if self.questions and reason == "corrected":
            syntax = self._patched(text) or syntax
        self._publish(syntax, reason, text)

    def _patched(self, text: str) -> Syntax | None:
        """The last version, if it can stand with this correction. Work that has had to stop early
        has far less to show, and it may be long before an oracle comes."""
        member, accepted = self.corrected.get(text), self.syntax.accepts(text)
        if not member and (text in self.syntax.listed or (accepted and member is False)):
            return None
        texts = (*self.script, text if member else REST)
        lacking = (one for one in texts if one is not REST and not self.syntax.accepts(one))
        return self.syntax.listing(tuple(dict.fromkeys(lacking)))

    def _run(self) -> Dialogue[None]:
        from streamlearn.learners.strings.mining.miner import Miner

        self._miner = miner = Miner(self.answers)
        taken = 0
        while True:
            while taken == len(self.script):
                yield []
            entry = self.script[taken]
            if entry is REST:
                changed = yield from miner.rest(self.corrected)
            else:
                changed = yield from miner.learn(entry)
            taken += 1
            if taken > self.progress.done:
                self.progress = Progress(taken, miner.is_audited, miner.samples)
                changed = changed or (entry is not REST and not self.syntax.accepts(entry))
                if changed and (syntax := self._best(self.script[:taken])) != self.syntax:
                    reason = "audit" if entry is REST else "failure"
                    self._publish(syntax, reason, self._last_example(taken))

    def _last_example(self, stop: int) -> str:
        return next((one for one in reversed(self.script[:stop]) if one is not REST), "")

    def _best(self, script: list[str | None]) -> Syntax:
        """The table as it stands, and whatever of these examples it lacks."""
        from streamlearn.learners.strings.tidy import tidied

        assert self._miner
        syntax = tidied(self._miner.table)
        members = [text for text, member in self.corrected.items() if member]
        texts = dict.fromkeys(one for one in (*script, *members) if one is not REST)
        return syntax.listing(tuple(text for text in texts if not syntax.accepts(text)))

    def _publish(self, syntax: Syntax, reason: str, example: str) -> None:
        self.syntax = syntax
        self.publications.append(Publication(syntax, reason, example))
