"""omh's Hermes plugin. It is a wire: hooks, tools and slash commands go to the bridge, which holds all policy.

Hermes forgets a plugin's modules when it reloads it. So this file only hands over to the others, which it loads under
a name that Hermes does not know. The bridge, and all else that they hold, then lasts as long as the process.
"""

from __future__ import annotations

import importlib
import os
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

PACKAGE = "omh_plugin"
FOLDER = Path(__file__).parent


def register(ctx: Any) -> None:
    if not _came_with_the_session_too():
        lasting_module("registration").register(ctx, FOLDER)


def lasting_module(name: str) -> Any:
    package = ModuleType(PACKAGE)
    package.__path__ = [str(FOLDER)]
    sys.modules.setdefault(PACKAGE, package)
    return importlib.import_module(f"{PACKAGE}.{name}")


def _came_with_the_session_too() -> bool:
    """`omh` brings the plugin along for one session, and the copy from `omh setup` then stands aside."""
    bundled = os.environ.get("HERMES_BUNDLED_PLUGINS")
    if not bundled:
        return False
    session_copy = Path(bundled, "omh-session")
    return session_copy.is_dir() and not session_copy.samefile(FOLDER)
