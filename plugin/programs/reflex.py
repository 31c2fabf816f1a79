"""Hermes's tools, hooks and approvals with no chat and no agent.

It calls the one tool that omh serves it, runs the calls that it asks for, and ends.
"""

from __future__ import annotations

import os

from .. import private_names as private
from .. import reflex_calls
from .loading import load_plugin


def main() -> None:
    cwd = os.getcwd()
    private.load_env()
    # Hermes's `.env` overrides the environment, and this is read once, as the tools load.
    os.environ["HERMES_YOLO_MODE"] = "0"

    private.call_tool.get()  # Loads the tools.
    from tools.registry import registry

    # To check the shell, Hermes takes on the user's terminal settings, which may name another folder.
    registry.get_definitions({"terminal"}, quiet=True)
    os.environ["TERMINAL_CWD"] = cwd
    session = f"omh-reflex-{os.getpid()}"
    reflex_calls.note_tools(session, dict.fromkeys(reflex_calls.configured_tools("cli"), ""), "cli")
    # With nobody to ask, Hermes would approve everything. This way it asks on an empty stdin, which is a no.
    private.set_interactive(True)

    bridge = load_plugin()
    reflex_calls.request(bridge, bridge.manifest["occasions"]["start"], {}, session)
