"""The training cases' features on disk, read a lot at a time."""

from pathlib import Path

import numpy as np

from models.ngrams.counting import Rows

_ENTRY = np.dtype([("column", np.int32), ("value", np.float32)])


class StoredRows:
    """They are read and not mapped: a pass touches them all, and would leave gigabytes resident in the process."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._sizes = [np.zeros(1, np.int64)]
        self._offsets: np.ndarray | None = None
        path.write_bytes(b"")

    def append(self, rows: Rows) -> None:
        entries = np.empty(len(rows.columns), _ENTRY)
        entries["column"], entries["value"] = rows.columns, rows.values
        with self._path.open("ab") as file:
            file.write(entries.data)
        self._sizes.append(np.diff(rows.offsets))
        self._offsets = None

    def take(self, rows: np.ndarray) -> Rows:
        if self._offsets is None:
            self._offsets = np.concatenate(self._sizes).cumsum()
        starts = self._offsets[rows]
        offsets = np.append(0, (self._offsets[rows + 1] - starts).cumsum())
        entries = np.empty(offsets[-1], _ENTRY)
        room, bounds = entries.view(np.uint8).data, (offsets * _ENTRY.itemsize).tolist()
        with self._path.open("rb", buffering=0) as file:
            for place, start in enumerate((starts * _ENTRY.itemsize).tolist()):
                file.seek(start)
                own = room[bounds[place] : bounds[place + 1]]
                if file.readinto(own) != len(own):
                    raise EOFError(f"{self._path} was cut short")
        return Rows(offsets, entries["column"], entries["value"])
