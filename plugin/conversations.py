"""Names the conversation that a hook or command belongs to, and carries text back to it.

`Conversation` in the bridge describes what is sent.
"""

from __future__ import annotations

import hashlib
import os
import shutil
import sys
import threading
import time
from collections import OrderedDict
from typing import Any

from . import messenger, screen, tui_sessions, turns
from .bridge import Bridge, shared_bridge
from .optional import optional

Conversation = dict[str, Any]

MAX_REMEMBERED_SESSIONS = 10_000
MESSENGER_START_SECONDS = 120

# What Hermes handed to the plugin at its latest registration.
plugin_contexts: list[Any] = []
# A subagent's threads carry no sign of their conversation, so it is noted as the subagent starts.
_by_session: OrderedDict[str, Conversation] = OrderedDict()


def is_shared() -> bool:
    """Whether this process may hold several conversations."""
    return not shared_bridge().in_lane and bool(messenger.runner() or tui_sessions.live() or tui_sessions.is_desktop())


def of_call(call: dict[str, Any]) -> Conversation:
    """For a hook or a tool, on the thread that Hermes called it on."""
    if not is_shared():
        return _whole_process()
    session = call.get("session_id") or call.get("parent_session_id") or call.get("task_id") or ""
    found = _in_gateway() if messenger.runner() else _in_tui_gateway(tui_sessions.of_turn(session))
    found = found or _by_session.get(session) or {"surface": "other", "id": _id("other", session)}
    for each in filter(None, (session, call.get("child_session_id"), call.get("task_id"))):
        _by_session[each] = found
    while len(_by_session) > MAX_REMEMBERED_SESSIONS:
        _by_session.popitem(last=False)
    return found


def of_command() -> Conversation | None:
    if not is_shared():
        return _whole_process()
    return _in_gateway() if messenger.runner() else _in_tui_gateway(tui_sessions.of_command())


def _whole_process() -> Conversation:
    if not screen.has_screen():
        return {"surface": "other"}
    return {"surface": "terminal", "columns": shutil.get_terminal_size((0, 0)).columns}


def is_local() -> bool:
    """Whether the shared gateway is serving one of its owner's own viewers, and no messenger."""
    return turns.session_variable("HERMES_SESSION_PLATFORM") == "local"


def _in_gateway() -> Conversation | None:
    return (is_local() and _for_viewer()) or _in_messenger()


@optional("tell the conversations of the shared gateway apart", None)
def _for_viewer() -> Conversation | None:
    """The id of a local chat is the one that its viewer notes for the terminal, and outlasts compression."""
    name, key = (turns.session_variable(f"HERMES_SESSION_{each}") for each in ("CHAT_ID", "KEY"))
    place = {"cwd": plugin_contexts[0].session_cwd() or os.path.expanduser("~"), "key": key, "address": None}
    return {"surface": "local", "id": _id("local", name), "session": name, **place} if name else None


def _in_messenger() -> Conversation | None:
    if not (found := messenger.current()):
        return None
    key, source = found
    home = messenger.home()
    address = source and {"home": home, "source": source}
    cwd = os.path.abspath(os.path.expanduser(os.environ.get("TERMINAL_CWD") or "~"))
    return {"surface": "messenger", "id": _id("messenger", f"{home}\n{key}"), "cwd": cwd, "address": address}


def _in_tui_gateway(sid: str | None) -> Conversation | None:
    if not sid or not (found := tui_sessions.describe(sid)):
        return None
    name, cwd = found
    surface = "desktop" if tui_sessions.is_desktop() else "tui"
    return {"surface": surface, "id": _id(surface, name), "session": name, "cwd": cwd, "address": {"session": name}}


def _id(surface: str, name: str) -> str:
    """Hermes's own keys hold phone numbers and the like, and this one ends up in file names and logs."""
    return f"{surface}-{hashlib.sha256(name.encode(errors='replace')).hexdigest()[:16]}"


def show(to: Conversation, text: str) -> bool:
    if to["surface"] == "local":
        return False  # The gateway accepts a message for a viewer and drops it. Only omh's window can show it.
    if to["surface"] == "messenger":
        return bool(to["address"]) and messenger.show(to["address"]["source"], text)
    sid = _session_for(to)
    return tui_sessions.show(sid, text) if sid else screen.show(text)


def inject_when_idle(ctx: Any, to: Conversation, text: str) -> bool:
    if to["surface"] == "local":
        return bool(ctx.inject_message(text, session_key=to["key"]))  # It waits in the conversation's queue.
    if to["surface"] == "messenger":
        return bool(to["address"]) and messenger.inject_when_idle(to["address"]["source"], text)
    if sid := _session_for(to):
        return tui_sessions.inject_when_idle(sid, text)
    # In the middle of a turn, an injected message would interrupt it.
    return turns.is_idle() and bool(ctx.inject_message(text))


def _session_for(to: Conversation) -> str | None:
    """A TUI is one person's window, so what has no open session of its own goes to the one in front."""
    if not is_shared():
        return None
    return (to["address"] and tui_sessions.named(to["address"]["session"])) or tui_sessions.in_front()


def rejoin_messenger(bridge: Bridge) -> None:
    """A gateway that starts may owe reports. Hermes has no hook for its start, and may load plugins before it."""

    def wait_for_gateway() -> None:
        for _ in range(MESSENGER_START_SECONDS):
            if messenger.is_up():
                return bridge.notify("rejoin", {"home": messenger.home()})
            time.sleep(1)

    if not bridge.in_lane and (messenger.runner() or "gateway" in sys.argv):
        threading.Thread(target=wait_for_gateway, name="omh-rejoin", daemon=True).start()
