"""Judge least-squares regressions against exact arithmetic and GLM.jl.

A case (`cases.py`) is a dataset, and a subject (`subjects.py`) is a regression to judge on it.
Lines and models share both, and `families.py` holds what differs between them. `commands.py` and
`assertion.py` are the ways in. Outside this package, only `parity.cli` imports linreg.
"""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent.parent
# In a wheel the fixtures sit inside the package, because the name `fixtures` is taken.
FIXTURES = (
    _PACKAGE / "_fixtures" if (_PACKAGE / "_fixtures").is_dir() else _PACKAGE.parent / "fixtures"
)
