"""`python -m pipeline` is the `segue` command."""

import sys

from pipeline.cli import main

sys.exit(main())
