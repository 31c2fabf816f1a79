"""Hermes as a lane: `lane [--local-shell]`."""

from __future__ import annotations

from . import gateway

# omh owns the chain, the retries and the checks.
SETTINGS = {
    "fallback_providers": [],
    "fallback_model": [],
    # The probe of the Python toolchain would hold the first call up for a second or more.
    "agent": {"api_max_retries": 1, "auto_recovery_cycles": 0, "verify_on_stop": False, "environment_probe": False},
    "tool_loop_guardrails": {"hard_stop_enabled": False, "non_interactive_hard_stop_enabled": False},
}


def main(*flags: str) -> None:
    gateway.serve(flags, SETTINGS, {"HERMES_STREAM_RETRIES": "0"})
