"""Set Segue up and run its tests: `python3 scripts/test.py`. Arguments go to pytest."""

import os
import shutil
import sys

from environment import PYTHON, call, install


def install_browser() -> None:
    """The system's Chromium where there is one or root can install one, and otherwise Playwright's own."""
    if os.environ.get("SEGUE_BROWSER") or any(
        map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))
    ):
        return
    if shutil.which("apt-get") and os.geteuid() == 0:
        call("apt-get", "update", "--quiet")
        call("env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "install", "--yes", "--quiet", "chromium")
    else:
        call(PYTHON, "-m", "playwright", "install", "chromium")


install("requirements.txt", "requirements-dev.txt")
install_browser()
call(PYTHON, "-m", "pipeline", "download", "--all")
call(PYTHON, "-m", "pytest", *sys.argv[1:])
