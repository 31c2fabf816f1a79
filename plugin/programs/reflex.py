"""Hermes's tools, hooks and approvals with no chat and no agent.

It calls the one tool that omh serves for the occasion, runs that tool's errands, and ends.
"""

from __future__ import annotations

import os

from .. import errands
from .. import private_names as private
from .loading import load_plugin


def main() -> None:
    cwd = os.getcwd()
    private.load_env()
    # Hermes's `.env` overrides the environment, and this is read once, as the tools load.
    os.environ["HERMES_YOLO_MODE"] = "0"

    import model_tools
    from hermes_cli.config import load_config
    from hermes_cli.tools_config import _get_platform_tools
    from tools.terminal_tool import _get_env_config
    from toolsets import resolve_toolset

    _get_env_config()  # Takes on the user's terminal settings, which may name another folder.
    os.environ["TERMINAL_CWD"] = cwd
    enabled = _get_platform_tools(load_config(), "cli")
    model_tools._last_resolved_tool_names = [tool for toolset in enabled for tool in resolve_toolset(toolset)]

    bridge = load_plugin()
    errands.request(bridge, bridge.manifest["occasions"]["alone"], {}, f"omh-reflex-{os.getpid()}")
