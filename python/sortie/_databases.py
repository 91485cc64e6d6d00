"""Opens databases. A file takes only one Database at a time, so this process's connections to it share one."""

import os
import threading
import weakref

from sortie import _native

_lock = threading.RLock()
_open = weakref.WeakValueDictionary[tuple[object, ...], _native.Database]()


def _forget_inherited() -> None:
    global _lock
    _lock = threading.RLock()
    _open.clear()


os.register_at_fork(after_in_child=_forget_inherited)


def _identity(path: str) -> tuple[int, int] | None:
    """The same under every name, and different for a new file under an old name."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_dev, status.st_ino


def open_database(
    path: str, read_only: bool, file_access: bool, settings: dict[str, str]
) -> tuple[_native.Database, bool]:
    """Also says whether it is new, and so has taken the settings."""
    with _lock:
        if (shared := _open.get((_identity(path), read_only, file_access))) is not None:
            return shared, False
        database = _native.Database(path, read_only, file_access, settings)
        if identity := _identity(path):
            _open[identity, read_only, file_access] = database
        return database, True
