"""Puts one question to Hermes's own code: `ask describe | explain-danger`. The subject is JSON on stdin."""

from __future__ import annotations

import contextlib
import json
import sys
from typing import Any

from .. import private_names as private


def _describe(_: None) -> dict[str, Any]:
    private.load_env()
    billing = None
    with contextlib.suppress(RuntimeError):  # Hermes's way to say that it has no provider.
        runtime = private.find_provider()
        if runtime.get("api_key") or runtime.get("command"):
            route = private.find_billing("", provider=runtime.get("provider"), base_url=runtime.get("base_url"))
            billing = "subscription" if route.billing_mode == "subscription_included" else "api"
    skills = [{"name": str(each["name"]), "description": str(each["description"])} for each in private.find_skills()]
    return {"signedIn": billing is not None, "billing": billing, "skills": skills}


def _explain_danger(commands: list[str]) -> list[str | None]:
    def explain(command: str) -> str | None:
        verdicts = (detect(command) for detect in (private.detect_ruin, private.detect_danger))
        return next((str(verdict[-1]) for verdict in verdicts if verdict[0]), None)

    return [explain(command) for command in commands]


def main(question: str) -> None:
    subject = json.load(sys.stdin.buffer)
    print("\n" + json.dumps(_describe(subject) if question == "describe" else _explain_danger(subject)))
