"""A progress bar on standard error, when that is a terminal."""

import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from time import monotonic
from typing import Any

from streamlearn import diagnostics, progress
from streamlearn.text.files import STDIN, file_size

DELAY = 0.3  # seconds: a short run shows no bar, and never imports one


def _new_bar(**options: Any) -> Any:
    from tqdm import tqdm

    width = max(os.get_terminal_size(2).columns - 4, 40)  # or ^C would wrap it
    tqdm.monitor_interval = 0  # its thread is for bars that skip updates
    return tqdm(miniters=0, smoothing=0, leave=False, ncols=width, **options)


def show_stages() -> None:
    """From now on, draw a bar for each long computation that tells where it is."""
    if not os.isatty(2):
        return
    started, bar = monotonic(), None

    def draw(stage: str, share: float) -> None:
        nonlocal bar
        if bar is None and share < 1 and monotonic() - started >= DELAY:
            bar = _new_bar(total=1, desc=stage, bar_format="{percentage:3.0f}%|{bar}| {desc:22}")
        if bar is not None and share == 1:
            bar.close()
            bar = None
        elif bar is not None:
            bar.n = share
            if bar.desc != stage:
                bar.set_description_str(stage)
            bar.update(0)

    progress.listener.set(draw)


class Progress:
    """Of the input that has been read."""

    def __init__(self, paths: Sequence[str]) -> None:
        typing = STDIN in paths and os.isatty(0)
        self._wanted = os.isatty(2) and not typing
        sizes = [file_size(path) for path in paths]
        self._total = None if None in sizes or not sizes else sum(filter(None, sizes))
        self._done, self._started = 0, monotonic()
        self._bar: Any = None
        self._note = ""
        self._lock = threading.RLock()

    def __enter__(self) -> "Progress":
        diagnostics.redirect(self._diagnose)
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            if self._bar is not None:
                self._bar.close()
            self._wanted, self._bar = False, None

    def advance(self, size: int) -> None:
        """Count `size` more bytes of input as done."""
        self._done += size
        self._draw()

    def note(self, text: str) -> None:
        self._note = text
        self._draw()

    @contextmanager
    def aside(self) -> Iterator[None]:
        """Take the bar off the screen while something else is printed on that."""
        with self._lock:
            if self._bar is not None:
                self._bar.clear()
            yield
            if self._bar is not None:
                self._bar.refresh()

    def _draw(self) -> None:
        if not self._wanted or monotonic() - self._started < DELAY:
            return
        with self._lock:
            if self._bar is None and self._wanted:
                self._bar = _new_bar(total=self._total, unit="B", unit_scale=True)
            if self._bar is not None:
                self._bar.set_postfix_str(self._note, refresh=False)
                self._bar.update(self._done - self._bar.n)

    def _diagnose(self, line: str) -> None:
        with self.aside():
            diagnostics.write_now(line)
