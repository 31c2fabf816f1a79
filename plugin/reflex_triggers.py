"""Starts reflexes as a turn begins and as a skill loads, and lets one answer a turn in the model's place.

Both happen in middleware, which runs on the turn's thread for as long as it takes. A hook would be left behind after
30 seconds, and would have neither the approval prompt nor Ctrl-C.
"""

from __future__ import annotations

import json
from collections import OrderedDict
from collections.abc import Callable
from typing import Any

from . import model_requests, reflex_calls, turns
from .bridge import Bridge, BridgeError

MAX_REMEMBERED = 1000

# The user's message, by turn, until the turn's first model call.
_messages: dict[str, Any] = {}
# What a reflex handed to the model, by session, and by the index and text of the message that it goes with.
_notes: OrderedDict[tuple[str, int, str], str] = OrderedDict()


def on_message(ctx: Any, bridge: Bridge, tool: str) -> None:
    def begin_turn(turn_id: str = "", user_message: Any = None, **_: Any) -> None:
        _messages[turn_id] = user_message

    def end_turn(turn_id: str = "", **_: Any) -> None:
        _messages.pop(turn_id, None)

    def answer_or_continue(request: Any, next_call: Callable[[Any], Any], session_id: str = "", **call: Any) -> Any:
        message = _messages.pop(call.get("turn_id", ""), None)
        if not turns.is_background_review(call):
            reflex_calls.note_tools(session_id, model_requests.tools(request), call.get("platform") or "")
            args = {"message": message, "platform": call.get("platform")}
            reply = {} if message is None else _ask(bridge, tool, args, session_id)
            if reply.get("context"):
                _add_note(session_id, request, reply["context"])
            if reply.get("answer") and (response := model_requests.stand_in(reply["answer"], call.get("api_mode"))):
                return response
        return next_call(_with_notes(session_id, request))

    ctx.register_hook("pre_llm_call", begin_turn)
    ctx.register_hook("on_session_end", end_turn)
    ctx.register_middleware("llm_execution", answer_or_continue)


def _add_note(session_id: str, request: dict[str, Any], note: str) -> None:
    messages = model_requests.messages(request)
    _notes[session_id, len(messages) - 1, model_requests.last_text(messages)] = note
    if len(_notes) > MAX_REMEMBERED:
        _notes.popitem(last=False)


def _with_notes(session_id: str, request: dict[str, Any]) -> dict[str, Any]:
    """A note goes with its message in every later request too, which also keeps the prompt cache whole."""
    messages = model_requests.messages(request)
    additions = {
        index: note
        for (session, index, text), note in list(_notes.items())
        if session == session_id and index < len(messages) and model_requests.last_text(messages[index]) == text
    }
    return model_requests.with_additions(request, additions) if additions else request


def on_skill(ctx: Any, bridge: Bridge, tool: str) -> None:
    def load_skill(tool_name: str, args: Any, next_call: Callable[[Any], Any], **call: Any) -> Any:
        result = next_call(args)
        if tool_name != "skill_view" or args.get("file_path") or turns.is_background_review(call):
            return result
        loaded = json.loads(result)
        if not loaded.get("success"):
            return result
        reply = _ask(bridge, tool, {"skill": loaded.get("name")}, call.get("session_id", ""))
        return json.dumps({"reflex": reply["context"], **loaded}, ensure_ascii=False) if reply else result

    ctx.register_middleware("tool_execution", load_skill)


def _ask(bridge: Bridge, tool: str, args: dict[str, Any], session_id: str) -> dict[str, str]:
    try:
        return dict(json.loads(reflex_calls.request(bridge, tool, args, session_id)))
    except BridgeError:
        return {}
