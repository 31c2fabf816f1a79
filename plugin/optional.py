"""Lets a feature go off alone, with one notice, when this Hermes lacks what it rests on."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

from .screen import tell_user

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
