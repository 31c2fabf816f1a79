"""What the bridge can ask of this Hermes. `HermesActions` in the bridge describes each."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from . import conversations, reflex_calls, skins


def table(ctx: Any) -> dict[str, Callable[..., Any]]:
    return {
        "inject_when_idle": functools.partial(conversations.inject_when_idle, ctx),
        "show": conversations.show,
        "set_skin": skins.wear,
        "explain_danger": reflex_calls.explain_danger,
        "call_tool": reflex_calls.for_caller(reflex_calls.call_tool),
        "call_model": reflex_calls.for_caller(reflex_calls.call_model),
    }
