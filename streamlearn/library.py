"""What every learner offers to Python programs: saving, pickling, copying and plain strings.

All of the first three rest on one pair of methods, `to_data` and `from_data`. Their data is plain,
so a saved file holds no code and outlasts the layout of any class.
"""

from __future__ import annotations

import copy
import os
import pickle
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self

import msgpack

import streamlearn
from streamlearn.errors import InputError, StreamlearnError
from streamlearn.settings import ABOUT, DEFAULTS, Settings
from streamlearn.store.atomic import replacing
from streamlearn.text.fields import typed
from streamlearn.text.lines import Lines
from streamlearn.text.mistaken import Opening
from streamlearn.text.notation import Notation

if TYPE_CHECKING:
    from streamlearn.store.state import State

FORMAT = 1

Place = str | os.PathLike[str]


class PublicLearner(ABC):
    """The base of each class in `streamlearn.LEARNERS`."""

    opens: ClassVar[tuple[str, ...]]  # the learners of the registry whose states it can open

    @abstractmethod
    def to_data(self) -> Any:
        """All that it takes to go on as this learner would, in values that msgpack can write."""

    @classmethod
    @abstractmethod
    def from_data(cls, data: Any, **functions: Any) -> Self:
        """Undo `to_data`. Each list has become a tuple."""

    @classmethod
    @abstractmethod
    def from_state(cls, state: State, version: int, **functions: Any) -> Self:
        """A version that exists, as a learner in memory. It never writes to the state."""

    def functions(self) -> dict[str, Any]:
        """What it was given that is not data, such as its `oracle`, by the argument's name."""
        return {}

    def save(self, path: Place) -> None:
        """Write it to a file, which appears whole or not at all."""
        name = next(c.__name__ for c in type(self).__mro__ if c.__name__ in streamlearn.LEARNERS)
        saved = msgpack.packb({"streamlearn": FORMAT, "class": name, "data": self.to_data()})
        try:
            with replacing(_path(path), durable=True) as file:
                file.write(saved)
        except OSError as error:
            raise StreamlearnError(f"cannot write {path}: {error.strerror}") from None

    @classmethod
    def load(cls, path: Place, **functions: Any) -> Self:
        """The learner that `save` wrote. A file holds no function, so give any oracle again."""
        try:
            saved = _unpacked(_path(path).read_bytes())
            version, name, data = saved["streamlearn"], saved["class"], saved["data"]
        except OSError as error:
            hint = "; `open` reads a state" * isinstance(error, IsADirectoryError)
            raise StreamlearnError(f"cannot read {path}: {error.strerror}{hint}") from None
        except (ValueError, TypeError, KeyError, msgpack.UnpackException):
            raise StreamlearnError(f"{path} is not a saved learner, or is damaged") from None
        if version != FORMAT or name not in streamlearn.LEARNERS:
            raise StreamlearnError(f"{path} needs a newer streamlearn")
        return cls._narrowed(getattr(streamlearn, name), path).from_data(data, **functions)

    @classmethod
    def open(cls, state: Place, version: int | None = None, **functions: Any) -> Self:
        """The learner of a state, by default at its last version. The state does not change."""
        from streamlearn.store.state import State

        if not (version is None or (type(version) is int and version >= 0)):
            raise StreamlearnError(f"a version is a whole number, not {version!r}")
        opened = State(_path(state))
        name, classes = (
            opened.settings.learner,
            map(partial(getattr, streamlearn), streamlearn.LEARNERS),
        )
        if not (found := next((one for one in classes if name in one.opens), None)):
            raise StreamlearnError(f"the {name} learner has no Python class")
        chosen = cls._narrowed(found, state)
        return chosen.from_state(opened, opened.chosen_version(version), **functions)

    @classmethod
    def _narrowed(cls, found: type[Any], path: Place) -> type[Self]:
        if issubclass(cls, found):
            return cls
        if issubclass(found, cls):
            return found
        raise StreamlearnError(f"{path} holds a {found.__name__}, not a {cls.__name__}")

    def __reduce__(self) -> tuple[Any, ...]:
        functions = {name: one for name, one in self.functions().items() if _pickles(one)}
        return _restored, (type(self), msgpack.packb(self.to_data()), functions)

    def __copy__(self) -> Self:
        # A copy that shared anything would learn along with the original.
        data = _unpacked(msgpack.packb(self.to_data()))
        return self.from_data(data, **self.functions())

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self.copy()

    def copy(self) -> Self:
        """A learner that goes on by itself, with the same oracle if there is one."""
        return copy.copy(self)


def _restored(cls: type[PublicLearner], data: bytes, functions: dict[str, Any]) -> PublicLearner:
    return cls.from_data(_unpacked(data), **functions)


def _unpacked(data: bytes) -> Any:
    return msgpack.unpackb(data, use_list=False, strict_map_key=False)


def _pickles(function: Any) -> bool:
    try:
        pickle.dumps(function)
    except (pickle.PicklingError, AttributeError, TypeError):
        return False
    return True


def _path(path: Place) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise StreamlearnError(f"a path is a string or a Path, not {type(path).__name__}")
    return Path(path).expanduser()


def checked_settings(given: Mapping[str, Any]) -> Settings:
    """Settings from the keyword arguments of a learner."""
    checked = {}
    for name, value in given.items():
        if name not in ABOUT:
            raise StreamlearnError(f"there is no setting {name!r}")
        wanted, about = type(getattr(DEFAULTS, name)), ABOUT[name]
        if wanted is tuple and isinstance(value, str | list):
            value = (value,) if isinstance(value, str) else tuple(value)
        if wanted is int and hasattr(value, "__index__"):  # NumPy's integers are no ints
            value = value.__index__()
        if type(value) is not wanted and (type(value), wanted) != (int, float):
            raise StreamlearnError(f"{name} must be of type {wanted.__name__}, not {value!r:.60}")
        if wanted is tuple and not all(isinstance(one, str) for one in value):
            raise StreamlearnError(f"{name} must hold strings, not {value!r:.60}")
        if about.choices and value not in (*about.choices, getattr(DEFAULTS, name)):
            raise StreamlearnError(f"{name} must be one of {about.choices}, not {value!r}")
        if wanted in (int, float) and value < about.least:
            raise StreamlearnError(f"{name} must be at least {about.least}, not {value}")
        checked[name] = value
    return Settings(**checked)


class Inputs:
    """Turns what a caller passes into a learner's items. A string is read as the command reads it.

    `ready` takes anything else, and returns the item or raises InputError. The default is for
    sequences of tokens.
    """

    def __init__(
        self, notation: Notation, settings: Settings, ready: Callable[[Any], Any] | None = None
    ) -> None:
        self._notation, self._limit, self._ready = notation, settings.max_line, ready or tokens
        self._field = settings.field if notation.takes_any_line else ""
        looked_at = notation.takes_any_line and not settings.plain
        self._opening = Opening(settings, "", learning=True) if looked_at else None

    def one(self, given: Any) -> Any:
        if not isinstance(given, str):
            return self._ready(given)
        if not (items := self._read([given])):
            raise InputError("the text is blank")
        return items[0]

    def many(self, given: Any) -> list[Any]:
        """An item for each, so that results line up with what was given."""
        given = several(given)
        types = set(map(type, given))
        if types == {str} and len(items := self._read(given)) == len(given):
            return items
        if self._ready is tokens and types <= {tuple, list} and _all_tokens(given):
            return given if types == {tuple} else list(map(tuple, given))
        return list(map(self.one, given))

    def to_learn(self, given: Any) -> list[Any]:
        """As the command takes a file: blank lines are left out, and another form is refused."""
        given = several(given)
        if set(map(type, given)) != {str}:
            return self.many(given)
        if self._opening:
            self._opening.feed(Lines((), given, []), last=False)
        return self._read(given)

    def _read(self, texts: list[str]) -> list[Any]:
        texts = [typed(text, self._field) for text in texts] if self._field else texts
        return self._notation.parse_all(self._notation.receive(texts, 0, self._limit))


def _all_tokens(sentences: list[Any]) -> bool:
    return set(map(type, chain.from_iterable(sentences))) <= {str}


def several(given: Any) -> list[Any]:
    """The argument of a method that takes many inputs. One string would pass for its letters."""
    if isinstance(given, str | bytes) or not isinstance(given, Iterable):
        raise InputError(f"give a list of inputs here, not one {type(given).__name__}")
    return list(given)


def tokens(given: Any) -> tuple[str, ...]:
    if isinstance(given, Iterable) and not isinstance(given, bytes | dict | set | frozenset):
        sentence = tuple(given)
        if all(isinstance(token, str) for token in sentence):
            return sentence
    raise InputError(f"a sentence is a string or a sequence of strings, not {given!r:.60}")
