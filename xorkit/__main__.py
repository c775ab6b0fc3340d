"""`python -m xorkit`."""

import sys

from xorkit.cli import main

sys.exit(main())
