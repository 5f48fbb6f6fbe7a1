"""A copy of a state, made while it may be in use."""

from pathlib import Path

from streamlearn.errors import StreamlearnError
from streamlearn.store import derived
from streamlearn.store.atomic import replacing
from streamlearn.store.journal import Head, Journal
from streamlearn.store.state import JOURNAL, State, locked, make_folder
from streamlearn.store.writer import JournalWriter


def back_up(state: State, folder: Path) -> Head:
    """Make `folder` a state with this one's journal. It is new, or has nothing that this lacks."""
    path = folder / JOURNAL
    if folder.exists() and folder.samefile(state.path):
        raise StreamlearnError(f"{folder} is the state itself; name another folder")
    if not path.exists():
        make_folder(folder)
    with locked(folder), state.journal() as journal:
        others = _other_files(state)  # first, so that no place is ahead of the journal's copy
        if path.exists():
            _bring_up_to_date(State(folder), journal)
        else:
            with replacing(path, durable=True) as file:
                journal.copy_to(Path(file.name))
        for name, content in others.items():
            (folder / name).parent.mkdir(mode=0o700, exist_ok=True)
            with replacing(folder / name, durable=True) as file:
                file.write(content)
        with JournalWriter(path) as copy:  # unlike a reader, it leaves no files behind
            return copy.head()


def _other_files(state: State) -> dict[Path, bytes]:
    """Those that cannot be made from the journal, by their path in the state."""
    paths = state.token, *state.places.glob("[!.]*"), *state.crashes.glob("[!.]*")
    return {path.relative_to(state.path): path.read_bytes() for path in paths if path.is_file()}


def _bring_up_to_date(earlier: State, journal: Journal) -> None:
    with earlier.journal() as copy:
        if not journal.continues(copy):
            erased = earlier.id == journal.about()[0] and journal.erased() > copy.erased()
            what = (
                "a copy from before an erasure, with the input that was erased"
                if erased
                else "a state that is not an earlier copy of this one"
            )
            raise StreamlearnError(
                f"{earlier.path} holds {what}; delete it, or name another folder"
            )
    derived.discard(earlier)
    with JournalWriter(earlier.journal_path) as copy:
        copy.replace_with(journal)
