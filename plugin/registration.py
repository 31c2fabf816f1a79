"""Registers what the bridge's manifest lists. Hermes calls for that again at each reload."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from . import actions, commands, conversations, errands, hooks, internals, messenger, occasions, saved_toolsets
from .bridge import Bridge, BridgeError, open_bridge, shared_bridge
from .screen import Screen

TOOLSET = "omh"

_contexts: list[Any] = []


def register(ctx: Any, folder: Path) -> None:
    _contexts[:] = [ctx]
    bridge = open_bridge(folder)
    bridge.actions |= actions.table(ctx)
    # Every shell that Hermes's tools start inherits this, and omh's consent commands refuse under it.
    os.environ["OMH_AGENT"] = "1"

    # First, so that no observer takes a turn that the bridge answers for a model call.
    for occasion, listen in (("message", occasions.on_message), ("skill", occasions.on_skill)):
        if tool := bridge.manifest["occasions"].get(occasion):
            listen(ctx, bridge, tool)
    _add(ctx, bridge, bridge.manifest["hooks"], bridge.manifest["tools"])
    commands.register(ctx, bridge)
    if not bridge.in_lane:
        saved_toolsets.keep_out(TOOLSET)
        ctx.register_hook("pre_gateway_dispatch", messenger.note_arrival)
        conversations.rejoin_messenger(bridge)
    bridge.is_registered = True


def extend(manifest: dict[str, Any]) -> None:
    """A lane's process starts before its task, which may bring further hooks and tools."""
    bridge = shared_bridge()
    before, bridge.manifest = bridge.manifest, manifest
    new_hooks = [name for name in manifest["hooks"] if name not in before["hooks"]]
    _add(_contexts[0], bridge, new_hooks, [schema for schema in manifest["tools"] if schema not in before["tools"]])


def _add(ctx: Any, bridge: Bridge, hook_names: Iterable[str], tools: list[dict[str, Any]]) -> None:
    for name in hook_names:
        hooks.forward(ctx, bridge, name)
    is_available = Screen(bridge).dress
    for schema in tools:
        ctx.register_tool(schema["name"], TOOLSET, schema, _tool(bridge, schema["name"]), check_fn=is_available)
        internals.keep_tool_visible(schema["name"])


def _tool(bridge: Bridge, name: str) -> Callable[..., str]:
    def handler(args: dict[str, Any], **kwargs: Any) -> str:
        session_id = kwargs.get("session_id") or ""
        params = {"name": name, "args": args, "session_id": session_id, "conversation": conversations.of_call(kwargs)}
        try:
            if name == bridge.manifest["occasions"].get("model"):
                return errands.request(bridge, name, args, session_id)
            return str(bridge.request("tool", params, give_up=internals.is_interrupted))
        except BridgeError as error:
            return json.dumps({"error": str(error)})

    return handler
