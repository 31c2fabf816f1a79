"""Starts the bridge, or joins the one that started this lane, and keeps chat going when it dies."""

from __future__ import annotations

import atexit
import json
import os
import shutil
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any, cast

from . import screen
from .connection import BridgeError, Connection

__all__ = ["Bridge", "BridgeError", "open_bridge", "shared_bridge"]

MAX_STARTS = 4
# A gateway runs for weeks, so only starts that come close together count as a bridge that cannot stay up.
FORGET_STARTS_SECONDS = 600


class Bridge:
    def __init__(self, folder: Path) -> None:
        self.actions: dict[str, Callable[..., Any]] = {}
        self.is_registered = False
        self._lock = threading.Lock()
        self._connection: Connection | None = None
        self._starts = 0
        self._started_at = 0.0
        # Taken out of the environment, so that nothing this Hermes starts mistakes itself for the lane.
        lane_fd = os.environ.pop("OMH_LANE_FD", None)
        self.in_lane = lane_fd is not None
        self._channel = _window_channel()
        self.is_hosted = self._channel is not None
        self.manifest: dict[str, Any]
        if lane_fd is not None:
            self._join_lane(int(lane_fd))
        else:
            self._link = json.loads((folder / "link.json").read_text("utf-8"))
            self.manifest = json.loads(Path(self._link["manifest"]).read_text("utf-8"))
            # With `--tui` this process only launches the one that chats.
            if self.is_hosted and "--tui" not in sys.argv:
                self._connect()
        atexit.register(self._close)

    def notify(self, method: str, params: Any) -> None:
        # Hooks fire here, so this is the Hermes that the HUD frames, and one that its tools start is not.
        os.environ.pop("OMH_CHANNEL", None)
        if connection := self._connect():
            connection.notify(method, params)

    def request(self, method: str, params: Any, give_up: Callable[[], bool] = lambda: False) -> Any:
        if connection := self._connect():
            return connection.request(method, params, give_up)
        raise BridgeError("omh's bridge is not running. Start omh again to bring it back.")

    def _join_lane(self, fd: int) -> None:
        os.set_inheritable(fd, False)
        lane = socket.socket(fileno=fd)
        lane.setblocking(True)
        reader = lane.makefile("rb")
        self.manifest = json.loads(reader.readline())
        self._connection = Connection(reader, cast(IO[bytes], lane.makefile("wb")), self._act, _end_lane)

    def _connect(self) -> Connection | None:
        with self._lock:
            if not self._is_connected() and not self.in_lane and self._starts < MAX_STARTS:
                self._starts += 1
                self._started_at = time.monotonic()
                self._connection = self._spawn()
            return self._connection if self._is_connected() else None

    def _is_connected(self) -> bool:
        return self._connection is not None and self._connection.is_open

    def _spawn(self) -> Connection | None:
        node, *args = self._link["bridge"]
        env = {name: value for name, value in os.environ.items() if name not in ("OMH_AGENT", "OMH_CHANNEL")}
        if self._channel:
            env["OMH_CHANNEL"] = self._channel
        try:
            # In a session of its own, out of reach of the Ctrl-C and Ctrl-Z that are meant for Hermes.
            process = subprocess.Popen(
                [node if os.path.exists(node) else shutil.which("node") or node, *args],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env=env,
                start_new_session=True,
            )
        except OSError as error:
            self._starts = MAX_STARTS
            screen.tell_user(f"[OMH] The bridge cannot start ({error}). Chat goes on without omh; run `omh setup`.")
            return None
        assert process.stdin and process.stdout
        return Connection(process.stdout, process.stdin, self._act, lambda: self._report_death(process))

    def _report_death(self, process: subprocess.Popen[bytes]) -> None:
        process.kill()
        if time.monotonic() - self._started_at > FORGET_STARTS_SECONDS:
            self._starts = 1
        outlook = "it restarts with the next turn" if self._starts < MAX_STARTS else "start omh again to bring it back"
        screen.tell_user(f"[OMH] The bridge stopped (exit {process.wait()}). Chat goes on; {outlook}.")

    def _act(self, name: str, params: dict[str, Any]) -> Any:
        return self.actions[name](**params)

    def _close(self) -> None:
        self._starts = MAX_STARTS
        if self._connection:
            self._connection.flush_and_close()


def _window_channel() -> str | None:
    """A daemon keeps the variables of the window that started it, but has left that terminal's session."""
    return os.environ.get("OMH_CHANNEL") if os.environ.get("OMH_WINDOW_LEADER") == str(os.getsid(0)) else None


def _end_lane() -> None:
    """Hermes would swallow an exception, and go on spending unwatched."""
    print("The plugin lost its bridge to omh, and no lane runs unwatched.", file=sys.stderr, flush=True)
    os._exit(1)


_opened: list[Bridge] = []


def open_bridge(folder: Path) -> Bridge:
    """One for the process, however often Hermes reloads its plugins."""
    if not _opened:
        _opened.append(Bridge(folder))
    return _opened[0]


def shared_bridge() -> Bridge:
    if not _opened:
        raise BridgeError("omh's plugin did not load.")
    return _opened[0]
