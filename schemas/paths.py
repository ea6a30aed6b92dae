"""Paths as users type them."""

import os
from pathlib import Path


def expanded(path: str | os.PathLike[str]) -> Path:
    """With `~` as the home folder. Pathlib's own way raises on a name such as Word's `~$draft.docx`."""
    return Path(os.path.expanduser(path))  # noqa: PTH111
