"""Hermes's messenger gateway: who sent the message at hand, and the way back to their conversation.

Hermes tells a plugin's command neither, and has no public way to send a message, so this needs private names.
"""

from __future__ import annotations

import contextvars
import dataclasses
import os
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any

from . import private_names as private
from .optional import optional
from .turns import is_background_review, session_variable

SEND_PATIENCE_SECONDS = 120.0
# Hermes authorises these by the connection. What they send is a machine's text.
MACHINE_PLATFORMS = {"webhook", "msgraph_webhook", "homeassistant"}
UNKNOWN_SENDER = "omh cannot tell who sent this command, so it did not run."


@dataclasses.dataclass
class Arrival:
    event: Any
    began_turn: bool = False


_arrival: contextvars.ContextVar[Arrival | None] = contextvars.ContextVar("omh_arrival", default=None)
# The turn that each busy conversation is in.
_turns: dict[str, str] = {}


def runner() -> Any:
    """The gateway that this process runs, or None."""
    reference = private.messenger_gateway.if_loaded()
    return reference and reference()


def is_up() -> bool:
    from gateway.status import read_runtime_status

    status = read_runtime_status() or {}
    return bool(runner()) and status.get("pid") == os.getpid() and status.get("gateway_state") == "running"


def listen(ctx: Any) -> None:
    ctx.register_hook("pre_gateway_dispatch", _note_arrival)
    ctx.register_hook("pre_llm_call", _begin_turn)
    ctx.register_hook("on_session_end", _end_turn)


def _note_arrival(event: Any = None, **_: Any) -> None:
    """Hermes calls this before it has authorised the sender, so nothing may follow from it alone."""
    _arrival.set(Arrival(event))


def _begin_turn(turn_id: str = "", platform: str = "", **_: Any) -> None:
    if runner() and platform != "subagent" and not is_background_review({}):
        _turns[session_variable("HERMES_SESSION_KEY")] = turn_id


def _end_turn(turn_id: str = "", **_: Any) -> None:
    for key in [key for key, turn in list(_turns.items()) if turn == turn_id]:
        del _turns[key]


def home() -> str:
    from hermes_constants import get_hermes_home

    return str(get_hermes_home())


@optional("tell a messenger's conversations apart", None)
def current() -> tuple[str, dict[str, Any] | None] | None:
    """Hermes's key for the conversation at hand, and its address if a message from it is at hand too."""
    if session_variable("HERMES_SESSION_PLATFORM") == "api_server":
        return None
    arrival, key = _arrival.get(), session_variable("HERMES_SESSION_KEY")
    if arrival:
        source = arrival.event.source
        its_key = _key_of(source)
        if its_key == key or not key:
            return its_key, source.to_dict()
    return (key, None) if key else None


@optional("tell who sent a command", UNKNOWN_SENDER)
def refusal(command: str) -> str | None:
    """Why the message at hand may not run this command. Hermes calls a command only for a sender whom it authorises."""
    arrival = _arrival.get()
    if not arrival or (arrival.event.get_command() or "").replace("_", "-") != command:
        return UNKNOWN_SENDER
    return _refusal(arrival.event.source, command)


def _refusal(source: Any, command: str) -> str | None:
    if source.is_bot or source.platform.value in MACHINE_PLATFORMS:
        return "Only a person whom Hermes authorises can give omh a command."
    # Hermes skips its own check for admins when a command is spelled with `_`, as Telegram's menu spells it.
    denial: str | None = private.check_admin.of(runner())(source, command)
    return denial


@optional("tell who sent a message", None)
def typed_words(message: Any) -> str | None:
    """The part of a turn's message that someone who may use `/omh` typed. Hermes adds names and quotations to it."""
    arrival = _arrival.get()
    if not arrival or arrival.began_turn:
        return None
    arrival.began_turn = True
    source, text = arrival.event.source, str(arrival.event.text).strip()
    # Hermes has authorised the sender if it began this turn for them.
    if session_variable("HERMES_SESSION_USER_ID") != str(source.user_id or ""):
        return None
    is_theirs = isinstance(message, str) and text in message and not _refusal(source, "omh")
    return text if is_theirs else None


@optional("format a reply for a messenger", None)
def formatted(text: str, address: dict[str, Any]) -> str | None:
    """Markdown would eat the stars of a glob and the layout of a report."""
    if "\n" not in text.strip() or not getattr(_route(address)[1], "supports_code_blocks", False):
        return text
    return "```\n" + text.strip("\n").replace("```", "`\u200b`\u200b`") + "\n```"


@optional("send a message to a messenger", False)
def show(address: dict[str, Any], text: str) -> bool:
    source, adapter = _route(address)
    if adapter is None:
        return False
    thread = {"thread_id": source.thread_id} if source.thread_id else None
    try:
        return bool(_await(adapter.send(source.chat_id, formatted(text, address) or text, metadata=thread)).success)
    except TimeoutError:
        return True  # It is still on its way, and must not be sent twice.


@optional("start a turn in a messenger", False)
def inject_when_idle(address: dict[str, Any], text: str) -> bool:
    from gateway.platforms.base import MessageEvent

    source, adapter = _route(address)
    if adapter is None or _key_of(source) in _turns:
        return False
    _await(adapter.handle_message(MessageEvent(text=text, source=source, internal=True)))
    return True


def _route(address: dict[str, Any]) -> tuple[Any, Any]:
    from gateway.platforms.base import SessionSource

    source = SessionSource.from_dict(address)
    return source, private.find_adapter.of(runner())(source)


def _key_of(source: Any) -> str:
    return str(private.conversation_key.of(runner())(source))


def off_the_loop(work: Callable[[str], str], args: str) -> Awaitable[str]:
    import asyncio  # Too slow to load for the surfaces that have no use for it.

    return asyncio.to_thread(work, args)


def _await(work: Coroutine[Any, Any, Any]) -> Any:
    import asyncio

    return asyncio.run_coroutine_threadsafe(work, private.gateway_loop.of(runner())).result(SEND_PATIENCE_SECONDS)
