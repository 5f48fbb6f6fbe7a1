"""What a template takes over from one that it replaces: counts, levels and histories."""

from collections.abc import Iterator

from streamlearn.learners.logs.engine.matcher import Template, fingerprint
from streamlearn.learners.logs.slots import placed
from streamlearn.learners.logs.spelling import STRETCH, Spelling, is_slot, values_in


def take_over(new: Template, spelling: Spelling, old: Template, old_spelling: Spelling) -> None:
    """The literal words of `new` are some of those of `old`."""
    new.count += old.count
    if not new.first_n or old.first_n < new.first_n:
        new.first_n, new.first_time = old.first_n, old.first_time
    new.last_n, new.last_time = max(new.last_n, old.last_n), max(new.last_time, old.last_time)
    new.levels = tuple(dict.fromkeys(new.levels + old.levels))
    new.inherited = new.inherited or old.inherited
    for place, source in _sources(spelling, old_spelling):
        if isinstance(source, str):
            new.history(place).add(fingerprint(source), old.count)
        else:
            new.history(place).take_over(old.history(source))


def _sources(new: Spelling, old: Spelling) -> Iterator[tuple[int, int | str]]:
    """For the places of the new template: the old one's place, or its word, that was there."""
    starts = placed(new, old)
    if starts is None:  # the user has made values of some words
        rest = iter(enumerate(old.words))
        starts = [next((at for at, one in rest if one == word), -1) for word in new.words]
    kept = {start for start, word in zip(starts, new.words, strict=True) if not is_slot(word)}
    place = old_place = 0
    for index, gap in enumerate(old.gaps):
        word = old.words[index] if index < len(old.words) else None
        for _ in range(values_in(gap) + (word is not None and is_slot(word))):
            yield place, old_place
            place, old_place = place + 1, old_place + 1
        if word is not None and not is_slot(word):
            old_place += STRETCH - old_place % STRETCH
            if index in kept:
                place += STRETCH - place % STRETCH
            else:
                yield place, word
                place += 1
