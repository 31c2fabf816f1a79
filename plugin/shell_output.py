"""Keeps the middle of a long shell output, which Hermes 0.19 drops as it reads. Later releases save it themselves."""

from __future__ import annotations

import contextlib
import functools
import re
from collections import OrderedDict
from collections.abc import Callable
from typing import Any

from . import private_names as private

MAX_CHARACTERS = 4_000_000
MAX_KEPT = 8
ESCAPE_SEQUENCE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)|[ -/]*[0-~])")

_cut_at = MAX_CHARACTERS
_by_command: OrderedDict[str, str] = OrderedDict()


@functools.cache
def read_more() -> None:
    """The model gets the same: Hermes cuts the output a second time, after the hook that `keep` hears."""

    def start(original: Callable[..., None], reader: Any, limit: int, **saving: Any) -> None:
        global _cut_at
        if not saving and limit < MAX_CHARACTERS:
            _cut_at, limit = limit, MAX_CHARACTERS
        original(reader, limit, **saving)

    with contextlib.suppress(private.Missing):
        private.start_reading_output.wrap(start)


def keep(command: str = "", output: str = "", **_: Any) -> None:
    _by_command.pop(command, None)
    if _cut_at < len(output) < MAX_CHARACTERS:
        _by_command[command] = output
        if len(_by_command) > MAX_KEPT:
            _by_command.popitem(last=False)


def take(command: str) -> str | None:
    """Without colours and secrets, like what Hermes gives to the model."""
    from agent.redact import redact_sensitive_text

    output = _by_command.pop(command, None)
    return output and str(redact_sensitive_text(ESCAPE_SEQUENCE.sub("", output)))
