"""Sets up .venv for run.py and test.py. It needs nothing but Python."""

import hashlib
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")


def call(*command: object) -> None:
    """Run it in the checkout. If it fails it has said why, so leave with its status and no traceback."""
    try:
        status = subprocess.call([str(part) for part in command], cwd=ROOT)
    except KeyboardInterrupt:
        status = 130
    if status:
        sys.exit(status)


def install(*requirements: str) -> None:
    """pip runs only if these files have changed since it last finished, so a later start needs no network."""
    if sys.version_info < (3, 11):  # noqa: UP036 (this runs before pip has checked the version)
        sys.exit(f"Segue needs Python 3.11 or newer, and this is {sys.version.split()[0]}.")
    contents = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", *requirements))
    digest = hashlib.sha256(contents + bytes(ROOT)).hexdigest()
    stamp = VENV / f"installed-{requirements[-1]}"
    if stamp.exists() and stamp.read_text() == digest and PYTHON.exists():
        return
    print(f"Installing into {VENV}. This takes a few minutes, once.", flush=True)
    if not (PYTHON.exists() and any(PYTHON.parent.glob("pip*"))):
        call(sys.executable, "-m", "venv", VENV)
    call(PYTHON, "-m", "pip", "install", *(f"--requirement={name}" for name in requirements), "--editable=.")
    stamp.write_text(digest)
