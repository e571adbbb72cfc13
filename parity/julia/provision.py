"""Have juliapkg install what the named juliapkg.json files ask for, and no more. Run as a script.

Its environment lies apart from the one that the user's own `import juliacall` gets, and sees none
of that one's requirements, so neither constrains the other.
"""

import hashlib
import importlib
import json
import os
import sys
from pathlib import Path


def main(report: str, *files: str) -> None:
    state, deps = map(importlib.import_module, ("juliapkg.state", "juliapkg.deps"))
    name = hashlib.sha256(repr(files).encode()).hexdigest()[:12]
    os.environ["PYTHON_JULIAPKG_PROJECT"] = f"{state.STATE['project']}_parity_{name}"
    state.reset_state()
    deps.deps_files = lambda: list(files)  # type: ignore[attr-defined]
    Path(report).write_text(json.dumps([deps.executable(), deps.project()]))


if __name__ == "__main__":
    main(*sys.argv[1:])
