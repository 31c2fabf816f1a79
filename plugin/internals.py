"""Names that are private to Hermes, and the guard for each use of one. When one is missing, only its feature goes."""

from __future__ import annotations

import dataclasses
import functools
import sys
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

P = ParamSpec("P")
R = TypeVar("R")

_reported: set[str] = set()


def optional(feature: str, fallback: Any) -> Callable[[Callable[P, R]], Callable[P, R]]:
    def decorate(function: Callable[P, R]) -> Callable[P, R]:
        @functools.wraps(function)
        def guarded(*args: P.args, **kwargs: P.kwargs) -> Any:
            try:
                return function(*args, **kwargs)
            except (ImportError, AttributeError, TypeError) as error:
                if feature not in _reported:
                    _reported.add(feature)
                    tell_user(f"[OMH] This Hermes release offers no way to {feature}, so that is off ({error}).")
                return fallback

        return guarded

    return decorate


def _interactive_cli() -> Any:
    """Hermes's chat screen, or None on every other surface."""
    from hermes_cli.plugins import get_plugin_manager

    return getattr(get_plugin_manager(), "_cli_ref", None)


def has_screen() -> bool:
    return _interactive_cli() is not None


@optional("tell which conversation a turn belongs to", "")
def session_variable(name: str) -> str:
    """Hermes's own reader falls back on the environment, which all conversations share."""
    from gateway.session_context import _VAR_MAP

    value = _VAR_MAP[name].get() if name in _VAR_MAP else None
    return value if isinstance(value, str) else ""


def show(text: str) -> bool:
    """Prints above the prompt of the interactive screen."""
    print_line = getattr(sys.modules.get("cli"), "_cprint", None)
    if print_line is None or _interactive_cli() is None:
        return False
    print_line(text)
    return True


def tell_user(text: str) -> None:
    if not show(text):
        print(text, file=sys.stderr)


@optional("tell when the chat is idle", False)
def is_idle() -> bool:
    cli = _interactive_cli()
    return cli is not None and not cli._agent_running


@optional("interrupt omh's tools", False)
def is_interrupted() -> bool:
    from tools.interrupt import is_interrupted as interrupted

    return bool(interrupted())


@optional("keep omh's tools out of tool search", None)
def keep_tool_visible(name: str) -> None:
    import toolsets

    if name not in toolsets._HERMES_CORE_TOOLS:
        toolsets._HERMES_CORE_TOOLS.append(name)


@optional("price a model call", None)
def price(call: dict[str, Any]) -> dict[str, Any] | None:
    from agent.usage_pricing import CanonicalUsage, estimate_usage_cost

    fields = {field.name for field in dataclasses.fields(CanonicalUsage)}
    usage = CanonicalUsage(**{name: count for name, count in call["usage"].items() if name in fields})
    # The model that answered comes first. Its dated id may have no price where the one asked for has.
    for model in (call.get("response_model") or call["model"], call["model"]):
        cost = estimate_usage_cost(model, usage, provider=call.get("provider"), base_url=call.get("base_url"))
        if cost.amount_usd is not None:
            return {"usd": float(cost.amount_usd), "status": cost.status, "model": model}
    return None


@optional("read the skin", None)
def current_look() -> dict[str, Any] | None:
    """The skin that Hermes chose and the background that it detected. None until it has done both."""
    cli = sys.modules.get("cli")
    if not hasattr(cli, "HermesCLI"):
        return None
    from hermes_cli.skin_engine import get_active_skin

    detect_light: Callable[[], bool] = getattr(cli, "_detect_light_mode", lambda: False)
    return {"skin": dataclasses.asdict(get_active_skin()), "light": detect_light()}


@optional("name the model before the first turn", None)
def screen_session() -> dict[str, Any] | None:
    cli = _interactive_cli()
    return None if cli is None else {"model": cli.model, "session_id": cli.session_id}


@optional("change the skin for one session", False)
def wear_skin(skin: dict[str, Any]) -> bool:
    """As `/skin` does, but without saving the user's config."""
    from hermes_cli import skin_engine

    skin_engine._active_skin = skin_engine._build_skin_config(skin)
    if cli := _interactive_cli():
        sys.modules["cli"]._ACCENT.reset()
        cli._apply_tui_skin_style()
    return True
