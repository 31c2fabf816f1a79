"""Forwards Hermes's hooks and middleware to the bridge."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import Any

from . import conversations, guards, internals, messenger
from .bridge import Bridge, BridgeError
from .connection import after

# Sent by the plugin itself.
SCREEN_READY = "screen_ready"
MIDDLEWARE = {"llm_execution": "request", "tool_execution": "args"}
# Whole conversations and SDK objects, which would cost more to send than all the rest.
BULK = {"conversation_history", "request", "original_request", "request_messages", "original_args"}
BULK |= {"response", "assistant_message", "middleware_trace", "tool_call_history"}
MAX_OBSERVED_RESULT = 65_536
MAX_ENDING = 4000
CHAT_PATIENCE_SECONDS = 10.0


def forward(ctx: Any, bridge: Bridge, name: str) -> None:
    def observe(**kwargs: Any) -> None:
        if kwargs.get("response_model") == "omh-reflex":
            return  # A reflex answered the turn, and no model was called.
        if isinstance(kwargs.get("result"), str):
            kwargs["result"] = kwargs["result"][:MAX_OBSERVED_RESULT]
        bridge.notify("hook", message(name, kwargs))

    def decide(**kwargs: Any) -> Any:
        # A lane's guard may be waiting for a person; a chat must never hang on the bridge.
        give_up = internals.is_interrupted if bridge.in_lane else after(CHAT_PATIENCE_SECONDS)
        hook = message(name, kwargs)
        try:
            return bridge.request("hook", hook, give_up)
        except BridgeError as error:
            if bridge.in_lane and name == "pre_tool_call":
                return {"action": "block", "message": f"{error} No tool runs in a lane that omh cannot watch."}
            tool, conversation = kwargs.get("tool_name") or "", hook["conversation"].get("id")
            if name == "pre_tool_call" and guards.needs_the_bridge(tool, conversation):
                return {"action": "block", "message": f"{error} A guard must see this call first, so it was refused."}
            return None

    def hear(**kwargs: Any) -> Any:
        return decide(**kwargs) if bridge.manifest["hooks"][name] else observe(**kwargs)

    def observe_and_continue(next_call: Callable[[Any], Any], **kwargs: Any) -> Any:
        observe(**kwargs)
        return next_call(kwargs[MIDDLEWARE[name]])

    if name == SCREEN_READY:
        return
    if name not in MIDDLEWARE:
        ctx.register_hook(name, hear)
    elif hasattr(ctx, "register_middleware"):
        ctx.register_middleware(name, observe_and_continue)


def message(name: str, kwargs: dict[str, Any]) -> dict[str, Any]:
    payload = {key: value for key, value in kwargs.items() if key not in BULK} | guards.facts(name, kwargs)
    payload["thread"] = {"id": threading.get_native_id(), "name": threading.current_thread().name}
    if name == "llm_execution":
        payload["effort"] = _effort(kwargs["request"])
        if messenger.runner():
            payload["ending"] = _ending(kwargs["request"])
    elif name in ("post_api_request", "post_auxiliary_call"):
        payload["cost"] = internals.price(kwargs) if kwargs.get("usage") else None
    elif name == "pre_llm_call" and messenger.runner():
        payload["typed"] = messenger.typed_words(kwargs.get("user_message"))
    return {"name": name, "payload": payload, "conversation": conversations.of_call(kwargs)}


def _effort(request: dict[str, Any]) -> str | None:
    """The effort that is really on the wire, wherever this provider's format puts it."""
    body = {**request, **(request.get("extra_body") or {})}
    holders = [body.get("reasoning"), body.get("output_config")]
    efforts = [body.get("reasoning_effort"), *(each.get("effort") for each in holders if isinstance(each, dict))]
    return next((effort for effort in efforts if isinstance(effort, str)), None)


def _ending(request: dict[str, Any]) -> str:
    """The last text in a request, in any provider's format."""
    part: Any = request.get("messages") or request.get("input")
    while part and isinstance(part, list | dict):
        part = part[-1] if isinstance(part, list) else part.get("content") or part.get("text") or part.get("output")
    return part[-MAX_ENDING:] if isinstance(part, str) else ""
