import os

import pytest
from xxhash import xxh3_64

from streamlearn.store import checkpoint
from streamlearn.store.writer import JournalWriter


@pytest.fixture(autouse=True)
def journal(tmp_path):
    (tmp_path / "journal.sqlite").touch()
    JournalWriter.create(tmp_path / "journal.sqlite", {})


@pytest.mark.parametrize("share", [0, 0.001, 0.5, 0.999])
def test_a_truncated_checkpoint_is_set_aside_in_plain_words(tmp_path, capfd, share):
    checkpoint.write(path := tmp_path / "checkpoint", {}, {"part": memoryview(bytes(50_000))})
    assert checkpoint.read(path).parts["part"].nbytes == 50_000
    os.truncate(path, int(path.stat().st_size * share))
    assert checkpoint.read(path) is None
    assert "it is torn or corrupt; rebuilding from the journal" in capfd.readouterr().err


def test_so_is_one_that_lists_more_than_it_holds(tmp_path, capfd):
    checkpoint.write(path := tmp_path / "checkpoint", {}, {"part": memoryview(bytes(50_000))})
    kept = path.read_bytes()[8:20_000]
    path.write_bytes(xxh3_64(kept).digest() + kept)
    assert checkpoint.read(path) is None and "it is torn or corrupt" in capfd.readouterr().err
