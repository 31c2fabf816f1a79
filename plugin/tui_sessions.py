"""The sessions of `tui_gateway`, which serves Hermes's own TUI and its desktop app. Most of it goes by its RPC."""

from __future__ import annotations

import contextlib
import json
import os
import sys
import textwrap
from pathlib import Path
from typing import Any

from . import private_names as private
from .optional import optional
from .turns import session_variable

# The TUI folds a notice of over 400 UTF-16 units, and some characters take two.
FOLDS_AFTER = 360

_first_keys: dict[str, str] = {}
_folders: dict[str, str] = {}


def _call(method: str, **params: Any) -> Any:
    """None when it fails, and on every other surface."""
    call = private.call_rpc.if_loaded()
    return call and call({"jsonrpc": "2.0", "id": "omh", "method": method, "params": params}).get("result")


def live() -> dict[str, Any]:
    """By the id that the client uses."""
    listed = _call("session.active_list")
    return {session["id"]: session for session in listed["sessions"]} if listed else {}


def is_desktop() -> bool:
    return bool(private.call_rpc.if_loaded() and {"serve", "dashboard"} & set(sys.argv))


@optional("tell the sessions of the TUI and the desktop app apart", None)
def describe(sid: str) -> tuple[str, str] | None:
    """A session's lasting name, and its folder. Compression changes its key, so the name is the first that it had."""
    session = live().get(sid)
    if session is None:
        return None
    key = session.get("session_key", sid)
    if key not in _first_keys:
        _first_keys[key] = _first_key(key)
    # For a folder that was deleted Hermes would name its own, which may be another repository.
    if sid not in _folders or os.path.isdir(_folders[sid]):
        _folders[sid] = private.session_folder({"session_id": sid})
    return _first_keys[key], _folders[sid]


def _first_key(key: str) -> str:
    from hermes_constants import get_hermes_home
    from hermes_state import SessionDB

    # A session that is not saved yet has had no other key, and a busy database must not refuse a tool call.
    with contextlib.suppress(Exception), contextlib.closing(SessionDB(get_hermes_home() / "state.db", True)) as db:
        return str(db.get_compression_lineage(key)[0])
    return key


def of_turn(session_id: str) -> str | None:
    sessions, sid = live(), session_variable("HERMES_UI_SESSION_ID")
    if sid in sessions:
        return sid
    keys = {session_id, session_variable("HERMES_SESSION_KEY")}
    return next((id for id, each in sessions.items() if each.get("session_key") in keys), None)


def of_command() -> str | None:
    """Before 0.21, only the request that Hermes is serving names a command's session."""
    params = private.rpc_params.get()
    return (params.get("session_id") if isinstance(params, dict) else None) or of_turn("")


def named(name: str) -> str | None:
    return next((sid for sid in live() if (found := describe(sid)) and found[0] == name), None)


def in_front() -> str | None:
    """The one session that the TUI draws. It drops what is sent to the others."""
    sessions = {} if is_desktop() else live()
    with contextlib.suppress(KeyError, OSError, ValueError):
        drawn = json.loads(Path(os.environ["HERMES_TUI_ACTIVE_SESSION_FILE"]).read_bytes())["session_id"]
        sessions = {sid: each for sid, each in sessions.items() if drawn in (sid, each.get("session_key"))} or sessions
    return max(sessions, key=lambda sid: sessions[sid].get("last_active", 0), default=None)


@optional("show a report in the TUI or the desktop app", False)
def show(sid: str, text: str) -> bool:
    if sid not in live() or (not is_desktop() and sid != in_front()):
        return False
    # The one event that both clients add to the transcript as it is. Nothing is sent to a window that has closed.
    pieces = [text] if is_desktop() else _unfolded(text)
    events = [{"type": "review.summary", "session_id": sid, "payload": {"text": piece}} for piece in pieces]
    return all(private.send_frame({"jsonrpc": "2.0", "method": "event", "params": event}) for event in events)


def _unfolded(text: str) -> list[str]:
    """Pieces short enough for the TUI to show whole. Folded, a report would hide its question or its plan."""
    pieces: list[str] = []
    for line in text.strip().split("\n"):
        for part in textwrap.wrap(line, FOLDS_AFTER) or [""]:
            if pieces and len(pieces[-1]) + len(part) < FOLDS_AFTER:
                pieces[-1] += f"\n{part}"
            else:
                pieces.append(part)
    return pieces


@optional("start a turn in the TUI or the desktop app", False)
def inject_when_idle(sid: str, text: str) -> bool:
    session = live().get(sid)
    return bool(session and session["status"] == "idle" and _call("prompt.submit", session_id=sid, text=text))
