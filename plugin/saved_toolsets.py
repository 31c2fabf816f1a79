"""Keeps omh's toolset out of the config that `/tools` and `hermes tools` save."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from . import private_names as private
from .optional import optional


@functools.cache
@optional("keep omh's name out of saved tool settings", None)
def keep_out(toolset: str) -> None:
    """Hermes saves every toolset that is on, and a Hermes without the plugin then warns of an unknown one."""

    def save_without(save: Callable[..., Any], config: dict[str, Any], *args: Any, **kwargs: Any) -> Any:
        _forget(toolset, config)
        return save(config, *args, **kwargs)

    private.save_tool_settings.wrap(save_without)


def _forget(toolset: str, config: dict[str, Any]) -> None:
    """A plugin's toolset is on when it is in both lists or in neither. Known but not listed is off, and stays so."""
    known, enabled = config.get("known_plugin_toolsets"), config.get("platform_toolsets")
    if not isinstance(known, dict) or not isinstance(enabled, dict):
        return
    for platform, names in list(known.items()):
        if all(isinstance(each, list) and toolset in each for each in (names, enabled.get(platform))):
            enabled[platform] = [name for name in enabled[platform] if name != toolset]
            known[platform] = [name for name in names if name != toolset]
            if not known[platform]:
                del known[platform]
    if not known:
        del config["known_plugin_toolsets"]
