"""Starts one of omh's programs inside Hermes's Python:

start.py HERMES_ROOT PROGRAM [ARGUMENT...]
"""

from __future__ import annotations

import os
import runpy
import sys
from pathlib import Path

if __name__ == "__main__":
    root, program, *arguments = sys.argv[1:]
    sys.path.insert(0, root)
    # Python itself was told to ignore its variables.
    sys.dont_write_bytecode = bool(os.environ.get("PYTHONDONTWRITEBYTECODE"))
    # Not through the import path, where the plugin's modules would shadow Hermes's.
    plugin = runpy.run_path(str(Path(__file__).parents[1] / "__init__.py"))
    try:
        plugin["lasting_module"](f"programs.{program}").main(*arguments)
    except (ImportError, AttributeError) as missing:
        sys.exit(f"This Hermes release lacks something that omh needs: {missing}")
