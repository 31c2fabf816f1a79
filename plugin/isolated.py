"""Under `plugins.isolation: host` the plugin runs outside Hermes, where it cannot follow a shell or a conversation."""

from __future__ import annotations

import os
from typing import Any

NOTICE = (
    "[OMH] Guards, cost and commands are off in this chat, because Hermes runs plugins in a process of their own. "
    "Start Hermes with `omh`, or run `hermes config set plugins.isolation in_process`."
)


def applies() -> bool:
    return os.environ.get("HERMES_PLUGIN_HOST_PROCESS") == "1"


def say_so(ctx: Any) -> None:
    """With a session's first reply, since nothing that this process prints is shown."""
    told: set[str] = set()

    def add_notice(response_text: str = "", session_id: str = "", **_: Any) -> str | None:
        if session_id in told:
            return None
        told.add(session_id)
        return f"{response_text}\n\n{NOTICE}"

    ctx.register_hook("transform_llm_output", add_notice)
    ctx.register_command("omh", lambda _args: NOTICE, "Why omh is off")
