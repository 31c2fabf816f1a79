"""Every name of Hermes's that omh uses and Hermes does not promise to plugins, each with the feature that it serves.

No other file of the plugin may spell one. A test holds that, and counts them.
"""

from __future__ import annotations

import contextlib
import functools
import importlib
import sys
from collections.abc import Callable
from typing import Any


class Missing(AttributeError):
    """This release does not have the name."""

    def __init__(self, feature: str, name: str) -> None:
        super().__init__(f"it has no {name}, which omh uses to {feature}")
        self.feature = feature


class Global:
    """A name in one of Hermes's modules. Each place is `module:name`; there are several when it has moved."""

    def __init__(self, feature: str, *places: str) -> None:
        self.feature = feature
        self.places = places

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.get()(*args, **kwargs)

    def get(self) -> Any:
        return getattr(*self._find())

    def if_loaded(self) -> Any:
        """None unless this process has loaded the module by itself."""
        found = self._look(sys.modules.get)
        return found and getattr(*found)

    def wrap(self, wrapper: Callable[..., Any]) -> None:
        """From now on, calls of the function go to `wrapper`, with the original as first argument."""
        holder, name = self._find()
        original = getattr(holder, name)
        setattr(holder, name, lambda *args, **kwargs: wrapper(original, *args, **kwargs))

    def _find(self) -> tuple[Any, str]:
        if found := self._look(importlib.import_module):
            return found
        raise Missing(self.feature, self.places[0])

    def _look(self, module_named: Callable[[str], Any]) -> tuple[Any, str] | None:
        for place in self.places:
            module, path = place.split(":")
            *classes, name = path.split(".")
            with contextlib.suppress(ImportError, AttributeError):
                holder = functools.reduce(getattr, classes, module_named(module))
                if hasattr(holder, name):
                    return holder, name
        return None


class Member:
    """An attribute of one of Hermes's objects. There are several spellings when it was renamed."""

    def __init__(self, feature: str, *spellings: str) -> None:
        self.feature = feature
        self.spellings = spellings

    def of(self, holder: Any) -> Any:
        for name in self.spellings:
            if hasattr(holder, name):
                return getattr(holder, name)
        raise Missing(self.feature, self.spellings[0])

    def set(self, holder: Any, value: Any) -> None:
        setattr(holder, self.spellings[0], value)


# Lanes, and the other programs. The trial shows that those which a cap or a guard rests on still work.
load_env = Global("read the user's keys as Hermes does", "hermes_cli.env_loader:load_hermes_dotenv")
load_plugins = Global("load the plugin before any model call", "hermes_cli.plugins:discover_plugins")
managed_config = Global("impose a lane's rules", "hermes_cli.managed_scope:load_managed_config")
save_config = Global("keep a lane from saving the user's config", "hermes_cli.config:save_config")
find_references = Global("keep `@file:` in a prompt as text", "agent.context_references:parse_context_references")
serve_gateway = Global("talk to a lane", "tui_gateway.entry:main")
make_agent = Global("give a lane its route", "tui_gateway.server:_make_agent")
create_toolset = Global("give a lane its own tools alone", "toolsets:create_custom_toolset")
resolve_path = Global("learn which file a tool will write", "tools.file_tools:_resolve_path_for_task")
detect_danger = Global("ask whether a command is dangerous", "tools.approval:detect_dangerous_command")
detect_ruin = Global("ask whether a command is never allowed", "tools.approval:detect_hardline_command")
find_provider = Global("tell whether Hermes is signed in", "hermes_cli.runtime_provider:resolve_runtime_provider")
find_billing = Global("tell a subscription from a key", "agent.usage_pricing:resolve_billing_route")
find_skills = Global("list Hermes's skills", "tools.skills_tool:find_all_skills", "tools.skills_tool:_find_all_skills")
api_mode = Member("refuse a runtime that calls no hooks", "api_mode")
tool_delay = Member("skip the second of sleep between the tool calls of one reply", "tool_delay")
slash_worker = Global("spare a lane a second Python", "tui_gateway.server:_SlashWorker")
run_file_command = Global("search a worktree without ripgrep", "tools.file_operations:ShellFileOperations._exec")

# Chat. When one of these is missing, only its feature goes.
