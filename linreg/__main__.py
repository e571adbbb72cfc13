"""Run the `linreg` command as `python -m linreg`."""

import sys

from linreg.cli import main

sys.exit(main())
