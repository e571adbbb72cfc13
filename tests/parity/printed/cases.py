"""Print what cases.jl does, but swap the texts of each case in the group that SWAPPED names."""

import os
import tomllib
from pathlib import Path

for group in tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))["groups"]:
    is_swapped = group["name"] == os.environ.get("SWAPPED")
    for texts in group["cases"]:
        for text in reversed(texts) if is_swapped else texts:
            print("text")
            print(text)
