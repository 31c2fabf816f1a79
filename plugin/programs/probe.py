"""For `omh doctor`: has Hermes load the plugin, and sends one slash command over the bridge. `probe PLUGIN_NAME`."""

from __future__ import annotations

import json

from .. import private_names as private
from ..bridge import BridgeError
from .loading import load_plugin


def main(name: str) -> None:
    private.load_env()
    bridge = load_plugin(name)
    try:
        reply = bridge.request("command", {"name": "omh", "args": "--version"})
    except BridgeError as error:
        reply = str(error)
    print("\n" + json.dumps({"tools": len(bridge.manifest["tools"]), "reply": reply}))
