"""Has Hermes load its plugins, and says why omh's is not among them."""

from __future__ import annotations

import logging
import sys

from .. import private_names as private
from ..bridge import Bridge, BridgeError, shared_bridge


class _LastWord(logging.Handler):
    """Hermes tells only its log why it passed a plugin over."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self._clues = (f"'{name}'", "SAFE_MODE")
        self.text = "Hermes did not find it"

    def emit(self, record: logging.LogRecord) -> None:
        if any(clue in record.getMessage() for clue in self._clues):
            self.text = record.getMessage()


def load_plugin(name: str = "omh-session") -> Bridge:
    log, last_word = logging.getLogger("hermes_cli.plugins"), _LastWord(name)
    level = log.level
    log.setLevel(logging.DEBUG)
    log.addHandler(last_word)
    try:
        private.load_plugins()
        bridge = shared_bridge()
    except BridgeError:
        bridge = None
    finally:
        log.removeHandler(last_word)
        log.setLevel(level)
    if not bridge or not bridge.is_registered:
        sys.exit(f"omh's plugin did not load ({last_word.text}), and nothing runs unwatched. Let Hermes load `{name}`.")
    return bridge
