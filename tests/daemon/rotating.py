"""A log that is rotated as logrotate does it."""

import gzip
import os
import shutil
from pathlib import Path


class Log:
    def __init__(self, path):
        self.path, self._rotations = Path(path), 0
        self.path.touch()

    def write(self, text):
        with self.path.open("ab") as file:
            file.write(text if isinstance(text, bytes) else text.encode())

    def older(self, age, suffix=""):
        return Path(f"{self.path}.{age}{suffix}")

    def rotate(self, copy=False, compress=False):
        for age in range(self._rotations, 0, -1):
            for suffix in ("", ".gz"):
                if self.older(age, suffix).exists():
                    self.older(age, suffix).rename(self.older(age + 1, suffix))
        self._rotations += 1
        if copy:
            shutil.copyfile(self.path, self.older(1))
            os.truncate(self.path, 0)
        else:
            self.path.rename(self.older(1))
            self.path.touch()
        if compress:
            self.older(1, ".gz").write_bytes(gzip.compress(self.older(1).read_bytes(), 1))
            shutil.copystat(self.older(1), self.older(1, ".gz"))
            self.older(1).unlink()
