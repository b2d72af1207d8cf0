"""Set Segue up and open it in the browser: `python3 scripts/run.py`. Arguments go to `segue app`."""

import sys

from environment import PYTHON, call, install

install("requirements.txt")
call(PYTHON, "-m", "pipeline", "app", *sys.argv[1:])
