"""Hermes as the baseline of `omh eval`: `baseline [--local-shell]`.

It takes a lane's care for the user's machine, config and memory. Retries, fallbacks and checks are Hermes's own.
"""

from __future__ import annotations

from . import gateway


def main(*flags: str) -> None:
    # On any other platform Hermes would drop its coding brief.
    gateway.serve(flags, {}, {}, platform_override="cli")
