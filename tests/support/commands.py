"""Run the commands as users do."""

import contextlib
import io
import json
import os
import subprocess
import sys
from typing import NamedTuple

import linreg.cli
import parity.cli


class Result(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        def refuse(constant):
            raise AssertionError(f"{constant} is not strict JSON")

        return json.loads(self.out, parse_constant=refuse)


def run(program, *args):
    main = {"linreg": linreg.cli.main, "parity": parity.cli.main}[program]
    with (
        contextlib.redirect_stdout(io.StringIO()) as out,
        contextlib.redirect_stderr(io.StringIO()) as err,
    ):
        try:
            code = main(list(map(str, args)))
        except SystemExit as error:
            code = error.code
    return Result(code, out.getvalue(), err.getvalue())


def python(*args, stdin=None, cwd=None, **variables):
    """In a process of its own."""
    done = subprocess.run(
        [sys.executable, *map(str, args)],
        input=stdin, cwd=cwd, env=os.environ | variables,
        capture_output=True, encoding="utf-8", timeout=600, check=False,
    )  # fmt: skip
    return Result(done.returncode, done.stdout, done.stderr)
