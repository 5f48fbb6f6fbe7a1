"""A copy of a state, made while it may be in use."""

from pathlib import Path

from streamlearn.errors import StreamlearnError
from streamlearn.store import derived
from streamlearn.store.atomic import replacing
from streamlearn.store.journal import Head, Journal
from streamlearn.store.state import JOURNAL, State, locked, make_folder


def back_up(state: State, folder: Path) -> Head:
    """Make `folder` a state with this one's journal. It is new, or has nothing that this lacks."""
    path = folder / JOURNAL
    if folder.exists() and folder.samefile(state.path):
        raise StreamlearnError(f"{folder} is the state itself; name another folder")
    if not path.exists():
        make_folder(folder)
    with locked(folder), state.journal() as journal:
        if path.exists():
            with (earlier := State(folder)).journal() as copy:
                if earlier.id != state.id or earlier.format < 2 or not journal.has(copy.stamp()):
                    raise StreamlearnError(
                        f"{folder} holds a state that is not an earlier copy of this one;"
                        " delete it, or name another folder"
                    )
            derived.discard(earlier)
            with Journal(path, writer=True) as copy:
                copy.replace_with(journal)
        else:
            with replacing(path, durable=True) as file:
                journal.copy_to(Path(file.name))
        with Journal(path, writer=True) as copy:  # unlike a reader, it leaves no files behind
            return copy.head()
