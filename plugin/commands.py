"""Slash commands, which go to the bridge together with the conversation that they came from."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from typing import Any

from . import conversations, messenger
from .bridge import Bridge, BridgeError


def register(ctx: Any, bridge: Bridge) -> None:
    descriptions = {command["name"]: command["description"] for command in bridge.manifest["commands"]}
    handles = {name: ctx.register_command(name, _command(bridge, name), text) for name, text in descriptions.items()}
    # Hermes returns a handle for each name that it grants. A release that returns none at all says nothing.
    refused = [name for name, handle in handles.items() if handle is None]
    bridge.actions["taken_commands"] = lambda: refused if len(refused) < len(handles) else []


def _command(bridge: Bridge, name: str) -> Callable[[str], str | Awaitable[str]]:
    def run(args: str, conversation: conversations.Conversation | None) -> str:
        if conversation is None:
            return "omh cannot tell which conversation this command came from, so it did not run."
        try:
            return str(bridge.request("command", {"name": name, "args": args, "conversation": conversation}))
        except BridgeError as error:
            return str(error)

    def run_for_messenger(args: str) -> str:
        if not conversations.is_local() and (refusal := messenger.refusal(name)):
            return refusal
        conversation = conversations.of_command()
        reply = run(args, conversation)
        address = conversation and conversation["address"]
        return (address and messenger.formatted(reply, address["source"])) or reply

    def handler(args: str) -> str | Awaitable[str]:
        if messenger.runner():
            # The gateway calls this on the one loop that serves every conversation.
            return messenger.off_the_loop(run_for_messenger, args)
        return run(args, conversations.of_command())

    return handler
