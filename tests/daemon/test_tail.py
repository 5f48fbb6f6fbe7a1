"""Following a file, a look at a time, against the plain list of what was written to it."""

import os
import random
import shutil

import msgpack
import pytest

from streamlearn.daemon.follow import growing, rotation, tail
from streamlearn.daemon.follow.tail import Tail
from streamlearn.settings import Settings
from streamlearn.text.notation import Notation, OnePerLine, TextReader
from tests.daemon.rotating import Log
from tests.text.holding import HOLDING


class Follower:
    """Stands for the pipeline: it stores texts and places together."""

    def __init__(self, path, notation=None, **settings):
        self._path, self.texts, self.lines, self.refusals, self.entry = str(path), [], [], [], None
        self._reader = lambda: TextReader(notation or Notation(str), Settings(**settings))
        self._tail = Tail(self._path, None, self._reader)

    def restart(self):
        self._tail.close()
        self._tail = Tail(self._path, msgpack.unpackb(msgpack.packb(self.entry)), self._reader)

    def look(self, crash=None):
        for piece in self._tail.look():
            name, (numbers, texts, refusals) = piece.name, piece.lines
            taken = crash.randint(0, len(texts)) if crash else len(texts)
            self.texts += texts[:taken]
            self.lines += [(os.path.basename(name), number) for number in numbers[:taken]]
            self.refusals += refusals
            following = numbers[taken] if taken < len(texts) else None
            [self.entry] = piece.advance(taken, following, None).entries.values()
            if crash:
                self.restart()
                break

    def catch_up(self, looks=20):
        for _ in range(looks):
            self.look()
        return self.texts


@pytest.fixture
def log(tmp_path):
    return Log(tmp_path / "app.log")


@pytest.fixture
def follow(log):
    made = []
    yield lambda *rest, **more: made.append(Follower(log.path, *rest, **more)) or made[-1]
    for follower in made:
        follower.restart()


@pytest.mark.parametrize("seed", range(24))
def test_each_text_is_taken_once_and_in_order(log, follow, monkeypatch, seed):
    rng, holding = random.Random(seed), seed % 2
    monkeypatch.setattr(growing, "CHUNK", rng.choice([50, 700, 1 << 16]))
    monkeypatch.setattr(growing, "PAUSE", 1e9)
    follower, written = follow(HOLDING if holding else None), []
    follower.look()
    for _ in range(60):
        match rng.choice(["write"] * 4 + ["look"] * 3 + ["crash", "restart", "rotate", "rotate"]):
            case "write":
                new = [
                    f"text {len(written) + n} " + "é" * rng.choice([0, 5, 200])
                    + "\n more" * (holding * rng.randrange(3))
                    for n in range(rng.choice([1, 2, 9]))
                ]  # fmt: skip
                written += new
                data = "\n".join([*new, ""]).replace("\n", rng.choice(["\n", "\r\n"])).encode()
                log.write(data[: (cut := rng.randrange(len(data)))])
                follower.catch_up(rng.randrange(3))
                log.write(data[cut:])
            case "look":
                follower.catch_up(rng.choice([1, 3, 30]))
            case "crash":
                follower.look(crash=rng)
            case "restart":
                follower.restart()
            case "rotate":
                log.rotate(copy=rng.random() < 0.5, compress=rng.random() < 0.3)
    monkeypatch.setattr(growing, "PAUSE", -1)
    assert follower.catch_up(100 + 50_000 // growing.CHUNK) == written and not follower.refusals


def test_a_restart_begins_near_its_place_and_keeps_the_line_numbers(log, follow, monkeypatch):
    monkeypatch.setattr(growing, "PAUSE", 1e9)
    follower = follow(HOLDING)
    log.write("old\n" * 1000 + "last\n more\nheld\n")
    assert follower.catch_up()[-1] == "last\n more" and follower.entry["places"][-1].offset == 4000
    follower.restart()
    log.write(" more\nnew\n")
    log.rotate()
    assert follower.catch_up()[1001:] == ["held\n more"]
    assert follower.lines[-1] == ("app.log.1", 1003)


def test_a_writer_that_is_slow_to_let_go_of_the_rotated_file_loses_nothing(
    log, follow, monkeypatch
):
    follower = follow()
    with log.path.open("ab", buffering=0) as slow:
        slow.write(b"one\n")
        follower.catch_up()
        log.rotate()
        log.write("two\n")
        follower.catch_up()
        slow.write(b"three\n")
        follower.catch_up()
        follower.restart()
        slow.write(b"no line end")
    assert follower.catch_up() == ["one", "two", "three"]
    monkeypatch.setattr(tail, "ABANDONED", -1)
    follower.catch_up()
    follower.restart()
    assert follower.catch_up() == ["one", "two", "three", "no line end"]


@pytest.mark.parametrize("down", [False, True])
def test_a_file_that_is_truncated_and_grows_past_its_place(log, follow, down):
    follower = follow()
    log.write("one\n")
    follower.catch_up()
    log.path.write_text("two\nthree\n")
    if down:
        follower.restart()
    assert follower.catch_up() == ["one", "two", "three"]


def test_files_rotated_before_the_first_start_and_other_logs_are_left_alone(log, follow):
    log.write("old\n")
    log.rotate()
    log.write("one\n")
    follower = follow()
    follower.catch_up()
    for name in ("app-2.log", "app.log.bak", "app.log.lock"):
        log.path.with_name(name).write_text("other\n")
    log.rotate()
    log.write("two\n")
    follower.restart()
    assert follower.catch_up() == ["one", "two"]


def test_rotation_to_names_with_dates(log, follow):
    follower = follow()
    log.write("0\n")
    follower.catch_up()
    for day in (1, 2, 3):
        log.path.rename(log.path.with_name(f"app-2027-01-0{day}.log"))
        log.write(f"{day}\n")
    follower.restart()
    assert follower.catch_up() == list("0123")


def test_a_copy_that_is_not_yet_truncated_is_not_read_twice(log, follow):
    follower = follow()
    follower.catch_up()
    log.write("one\n")
    shutil.copyfile(log.path, log.older(1))
    follower.catch_up()
    log.path.write_text("two\n")
    assert follower.catch_up() == ["one", "two"]


def test_a_copy_that_lacks_the_last_lines_read_is_not_read_again(log, follow):
    follower = follow()
    log.write("".join(f"{n}\n" for n in range(1000)))
    shutil.copyfile(log.path, log.older(1))
    log.write("".join(f"{n}\n" for n in range(1000, 2000)))
    follower.catch_up()
    os.utime(log.older(1), (2**31, 2**31))
    log.path.write_text("2000\n")
    assert follower.catch_up() == list(map(str, range(2001)))


def test_files_with_the_same_lines_are_each_read(log, follow, monkeypatch):
    monkeypatch.setattr(rotation, "COPYING", 0)
    follower = follow()
    for _ in range(3):
        log.write("same\n")
        follower.catch_up()
        log.rotate()
        follower.restart()
    assert follower.catch_up() == ["same"] * 3


def test_a_file_that_is_saved_anew_with_more_lines_is_the_same_file(log, follow):
    follower = follow()
    log.write("one\n")
    follower.catch_up()
    log.path.with_name("saving").write_text("one\ntwo\n")
    log.path.with_name("saving").rename(log.path)
    assert follower.catch_up() == ["one", "two"]


@pytest.mark.parametrize("seed", range(3))
def test_sentences_of_prose_that_start_on_one_line(log, follow, monkeypatch, seed):
    monkeypatch.setattr("streamlearn.text.prose.HELD", 30)
    monkeypatch.setattr(growing, "CHUNK", 40)
    rng, written = random.Random(seed), [f"It is number {n} now." for n in range(30)]
    follower = follow(prose=True)
    log.write("".join(one + rng.choice([" ", " ", "\n", "\n\n"]) for one in written) + "\n\n")
    for _ in range(30):
        follower.catch_up(rng.randrange(20))
        follower.look(crash=rng)
    assert follower.catch_up(40) == written


class Columns(OnePerLine):
    has_header, _header = True, None

    def feed(self, lines, last):
        self._header = self._header or next(iter(lines.texts), None)
        return lines._replace(texts=[f"{self._header} {text}" for text in lines.texts])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_restart_knows_the_header_and_the_byte_order(log, follow, encoding):
    header = encoding != "utf-16"
    follower = follow(Notation(str, Columns) if header else None, encoding=encoding)
    log.write("a\nb\n".encode(encoding))
    follower.catch_up()
    follower.restart()
    log.write("a\nb\nc\n".encode(encoding)[log.path.stat().st_size :])
    assert follower.catch_up() == (["a a", "a b", "a c"] if header else ["a", "b", "c"])


def test_a_file_that_cannot_be_read_as_text_is_refused_and_its_successor_is_read(log, follow):
    follower = follow()
    log.write("one\n".encode("utf-16"))
    follower.catch_up()
    log.rotate()
    log.write("two\n")
    assert follower.catch_up() == ["two"]
    [refusal] = follower.refusals
    assert "--encoding" in refusal.cause


def test_a_log_keeps_its_place_when_its_folder_moves(tmp_path):
    (old := tmp_path / "old").mkdir()
    for name in ("app.log", "app.err"):
        (old / name).write_text("started\n")
    follower = Follower(old / "app.log")
    assert follower.catch_up() == ["started"]
    follower.restart()
    followed, new = {tail.source_key(old / "app.log"): follower.entry}, tmp_path / "new"
    old.rename(new)
    assert tail.stored_places(str(new / "app.log"), followed) is follower.entry
    assert tail.stored_places(str(new / "app.err"), followed) is None
    (new / "app.log").rename(new / "app.log.1")
    assert tail.stored_places(str(new / "app.log"), followed) is follower.entry
