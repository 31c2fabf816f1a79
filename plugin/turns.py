"""What can be known of the turn at hand.

Hermes may run a hook on a thread of its own, with a copy of the turn's context. Middleware runs on the turn's thread.
"""

from __future__ import annotations

import os
import threading
from collections import OrderedDict
from collections.abc import Callable
from typing import Any

from . import private_names as private
from . import screen
from .optional import optional

MAX_REMEMBERED_TURNS = 1000
PLATFORMS_WITHOUT_A_PERSON = {"api_server", "webhook", "msgraph_webhook"}

_threads: OrderedDict[str, str] = OrderedDict()


def note_thread(request: Any, next_call: Callable[[Any], Any], turn_id: str = "", **_: Any) -> Any:
    """Middleware around each model call."""
    if turn_id:
        _threads[turn_id] = threading.current_thread().name
        if len(_threads) > MAX_REMEMBERED_TURNS:
            _threads.popitem(last=False)
    return next_call(request)


def thread_name(call: dict[str, Any]) -> str:
    """Of the thread that runs this hook's turn. Only that tells Hermes's background work from the chat."""
    return _threads.get(call.get("turn_id") or "") or threading.current_thread().name


def is_background_review(call: dict[str, Any]) -> bool:
    return thread_name(call).startswith("bg-review")


def session_variable(name: str) -> str:
    """Without a value in the environment, on which Hermes falls back and which all conversations share."""
    value = _variable(name)
    return "" if value == os.environ.get(name) else value


def _variable(name: str) -> str:
    from gateway.session_context import get_session_env

    return str(get_session_env(name) or "")


def is_attended() -> bool:
    """Whether a person could answer an approval prompt."""

    def is_set(*names: str) -> bool:
        return any(_variable(name).lower() in ("1", "true", "yes", "on") for name in names)

    platform = _variable("HERMES_SESSION_PLATFORM")
    if platform in PLATFORMS_WITHOUT_A_PERSON or is_set("HERMES_CRON_SESSION", "HERMES_SINGLE_QUERY_SESSION"):
        return False
    return bool(platform) or is_set("HERMES_INTERACTIVE", "HERMES_GATEWAY_SESSION")


@optional("interrupt omh's tools", False)
def is_interrupted() -> bool:
    """Hermes marks the threads of the turn and of its tools, not those of hooks."""
    return bool(private.is_interrupted())


@optional("tell when the chat is idle", False)
def is_idle() -> bool:
    """Of the classic screen. Hooks would not do: a turn is under way before its first and after its last."""
    cli = screen.current()
    return cli is not None and not private.turn_is_running.of(cli)
