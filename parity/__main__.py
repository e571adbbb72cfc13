"""Run the `parity` command as `python -m parity`."""

import sys

from parity.cli import main

sys.exit(main())
