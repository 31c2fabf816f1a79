"""Reports the session and model on a hosted Hermes's screen, for whose start and change Hermes has no hook."""

from __future__ import annotations

import threading
import time
from typing import Any

from . import hooks, screen, skins, turns
from .bridge import Bridge
from .connection import after
from .optional import optional

START_PATIENCE_SECONDS = 60.0
POLL_SECONDS = 0.1
IDLE_POLL_SECONDS = 0.5


def start(bridge: Bridge) -> None:
    if bridge.is_hosted:
        threading.Thread(target=_report, args=(bridge,), name="omh-screen", daemon=True).start()


def _report(bridge: Bridge) -> None:
    too_late = after(START_PATIENCE_SECONDS)
    while not (session := _session()):
        if too_late():
            return
        time.sleep(POLL_SECONDS)
    skins.dress(bridge)
    bridge.notify("hook", hooks.message(hooks.SCREEN_READY, session))
    changed = False
    while True:
        # Not in the middle of a turn: compression renames the session, and the turn's hooks must say so first.
        if changed and session and turns.is_idle():
            bridge.notify("hook", hooks.message(hooks.SCREEN_READY, session))
            changed = False
        time.sleep(IDLE_POLL_SECONDS)
        before, session = session, _session()
        changed = changed or session != before


@optional("name the model before the first turn", None)
def _session() -> dict[str, Any] | None:
    cli = screen.current()
    return None if cli is None else {"model": cli.model, "session_id": cli.session_id}
