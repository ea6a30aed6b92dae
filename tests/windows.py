"""A guard that refuses what Windows refuses: to rename or delete an open or mapped file, or a folder that holds one."""

import errno
import os
from contextlib import suppress
from pathlib import Path


def in_use():
    """The inodes that this process has open or mapped. Another link to such a file is refused too."""
    inodes = {int(line.split()[4]) for line in Path("/proc/self/maps").read_text().splitlines()}
    for descriptor in Path("/proc/self/fd").iterdir():
        with suppress(OSError):
            if descriptor.is_file():
                inodes.add(descriptor.stat().st_ino)
    return inodes


def refuse_like_windows(monkeypatch, within):
    """Return the list of refused paths, which fills as the test runs."""
    refused = []

    def check(path, folder):
        path = Path(f"/proc/self/fd/{folder}").resolve() / path if folder is not None else Path(path).absolute()
        if path.is_relative_to(within) and path.exists():
            files = [own for own in (path, *path.rglob("*")) if own.is_file()]
            if in_use() & {file.stat().st_ino for file in files}:
                refused.append(path)
                raise PermissionError(errno.EACCES, "The file is being used by another process", str(path))

    def guarded(call):
        def refusing(*paths, **settings):
            for path in paths:
                check(path, settings.get("dir_fd"))
            return call(*paths, **settings)

        return refusing

    for name in ("rename", "replace", "unlink", "remove"):
        monkeypatch.setattr(os, name, guarded(getattr(os, name)))
    return refused
