"""Hermes's classic chat screen, and the way to tell the user something."""

from __future__ import annotations

import contextlib
import sys
from typing import Any

from . import private_names as private


def current() -> Any:
    """The `HermesCLI`, or None on every other surface."""
    with contextlib.suppress(private.Missing):
        return private.chat_screen.of(private.plugin_manager())
    return None


def has_screen() -> bool:
    return current() is not None


def show(text: str) -> bool:
    """Prints above the prompt."""
    if not has_screen():
        return False
    from cli import ChatConsole

    ChatConsole().print(text, markup=False, emoji=False, soft_wrap=True)
    return True


def tell_user(text: str) -> None:
    if not show(text):
        print(text, file=sys.stderr)
