"""omh as Hermes's memory provider. It only relays to the omh command, and stands aside for omh's plugin."""

from __future__ import annotations

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

from agent.memory_provider import MemoryProvider

PATIENCE_SECONDS = 10
PLUGIN_PACKAGE = "omh_plugin"


class OmhMemory(MemoryProvider):  # type: ignore[misc]
    name = "omh-memory"

    def __init__(self) -> None:
        self._link = json.loads(Path(__file__).with_name("link.json").read_text("utf-8"))
        self._session = ""

    def is_available(self) -> bool:
        return all(os.path.exists(path) for path in self._link["omh"])

    def initialize(self, session_id: str, **_: Any) -> None:
        self._session = session_id
        os.environ["OMH_AGENT"] = "1"

    def on_session_switch(self, new_session_id: str, **_: Any) -> None:
        self._session = new_session_id

    def get_tool_schemas(self) -> list[dict[str, Any]]:
        return [] if _plugin_is_loaded() else [self._link["tool"]]

    def prefetch(self, query: str, *, session_id: str = "") -> str:
        if _plugin_is_loaded():
            return ""
        return str(self._relay({"session": session_id or self._session, "message": query}).get("text") or "")

    def handle_tool_call(self, tool_name: str, args: dict[str, Any], **_: Any) -> str:
        return json.dumps(self._relay({"session": self._session, "tool": args}))

    def _relay(self, request: dict[str, Any]) -> dict[str, Any]:
        command = [*self._link["omh"], "memory", "relay", "--json"]
        try:
            done = subprocess.run(
                command, input=json.dumps(request).encode(), capture_output=True, timeout=PATIENCE_SECONDS, check=False
            )
            return dict(json.loads(done.stdout))
        except (OSError, ValueError, subprocess.TimeoutExpired) as error:
            return {"error": f"omh did not answer: {error}"}


def _plugin_is_loaded() -> bool:
    """The plugin recalls and offers the tool already, without a process for each turn."""
    return PLUGIN_PACKAGE in sys.modules


def register(ctx: Any) -> None:
    ctx.register_memory_provider(OmhMemory())
