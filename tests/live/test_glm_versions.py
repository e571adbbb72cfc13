"""The suite's reference must fit each GLM.jl that our juliapkg.json allows."""

import numpy as np
import pytest

from parity.julia import hosts
from parity.julia.installation import Setup
from parity.julia.session import Julia
from parity.suite import glm

# Not the real packages' UUIDs, or the bridge would look in the stubs for GLM.jl's types.
UUIDS = {
    "GLM": "7d0c2a61-52b4-4a0e-9a37-6c1f0b8e4d01",
    "StatsBase": "7d0c2a61-52b4-4a0e-9a37-6c1f0b8e4d02",
}


@pytest.mark.parametrize(("version", "keyword"), [("1.9.0", "wts"), ("1.9.1", "weights")])
def test_counts_go_by_the_keyword_of_that_release(tmp_path, write, version, keyword):
    """The stubs have that release's signature, and refuse all data: they compute nothing."""
    stubs = {
        "GLM": f"export lm; lm(X, y; {keyword}, dropcollinear=true) = throw(DomainError(X))",
        "StatsBase": "export fweights; fweights(counts) = counts",
    }
    project, manifest = ["[deps]"], ['manifest_format = "2.0"']
    for name, code in stubs.items():
        uuid = UUIDS[name]
        (tmp_path / name / "src").mkdir(parents=True)
        write(f"__precompile__(false)\nmodule {name}\n{code}\nend", f"{name}/src/{name}.jl")
        write(f'name = "{name}"\nuuid = "{uuid}"\nversion = "{version}"', f"{name}/Project.toml")
        project.append(f'{name} = "{uuid}"')
        manifest.append(f'[[deps.{name}]]\nuuid = "{uuid}"\npath = "{name}"\nversion = "{version}"')
    write("\n".join(project), "Project.toml")
    write("\n".join(manifest), "Manifest.toml")
    with Julia(lambda: hosts.plain(Setup(tmp_path))) as julia:
        source = glm.SOURCE_FOLDER / "glm_models.jl"
        result = julia.call(source, "summarise", (np.eye(2), np.ones(2), np.ones(2))).value
    assert result == {"fit": {"raised": "DomainError"}, "undropped": {"raised": "DomainError"}}
