"""Test the plugin as users meet it.

A test of one check calls the `julia_parity` fixture itself, and replays a recording that
`pytest --julia=update` has stored beside it. A test of a whole run uses the `porter` fixture.
"""

import textwrap

# pytester forgets what a test imports, and these can't be imported twice.
import mpmath  # noqa: F401
import pandas  # noqa: F401
import pytest


def failure_of(check, *args, **options):
    """Return the message with which `julia_parity.check` or `hunt` fails on these arguments."""
    with pytest.raises(pytest.fail.Exception) as failure:
        check(*args, **options)
    message = str(failure.value)
    assert not message.startswith("the recording "), message
    return message


class Porter:
    """A user's folder, with a test file that they edit and run."""

    def __init__(self, pytester):
        self.path, self._pytester = pytester.path, pytester

    def write(self, name, text):
        file = self.path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(textwrap.dedent(text), "utf-8")

    def checks(self, *calls, prelude=""):
        """One test for each of `calls`, the arguments of a check as source."""
        tests = (
            f"def test_{number}(julia_parity):\n    julia_parity.check({call})\n"
            for number, call in enumerate(calls)
        )
        imports = "import numpy as np\nfrom parity import Both, Differs, Tolerance, UpTo\n"
        self.write("test_port.py", imports + textwrap.dedent(prelude) + "\n" + "".join(tests))

    def run(self, *options, passed=0, failed=0):
        result = self._pytester.runpytest_inprocess("-rN", *options)
        result.assert_outcomes(passed=passed, failed=failed)
        return result.stdout.str()

    def record_and_replay(self, *options, **outcomes):
        self.run("--julia=record", *options, **outcomes)
        return self.run(**outcomes)
