"""What the engine has to say while it works: its notices and its progress."""

import logging
import sys
import warnings
from typing import TextIO

from sortie import errors

_BAR_WIDTH = 40
_log = logging.getLogger("sortie")


def pass_on_notice(severity: str, message: str) -> None:
    if severity != "WARNING":
        return _log.info("%s", message)
    level, frame = 1, sys._getframe()
    while frame.f_back is not None and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    warnings.warn(message, errors.Warning, stacklevel=level)


def _screen() -> TextIO | None:
    """Where somebody is watching. A notebook would paint standard error red."""
    shell = ipython.get_ipython() if (ipython := sys.modules.get("IPython")) else None
    if hasattr(shell, "kernel"):
        return sys.stdout
    return sys.stderr if sys.stderr is not None and sys.stderr.isatty() else None


def draw_progress(done: float) -> None:
    """Draws a bar over the last one, and rubs it out at 1."""
    if (screen := _screen()) is None:
        return
    bar = f"[{'#' * int(done * _BAR_WIDTH):{_BAR_WIDTH}}] {int(done * 100):3}%"
    screen.write(f"\r{bar}" if done < 1 else f"\r{' ' * len(bar)}\r")
    screen.flush()
