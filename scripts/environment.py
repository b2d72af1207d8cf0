"""Sets up .venv for run.py and test.py. It needs nothing but Python."""

import hashlib
import subprocess
import sys
from pathlib import Path

from platforms import lacking

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
CPU_INDEX = "https://download.pytorch.org/whl/cpu"
ABSENT = ("No matching distribution", "ResolutionImpossible")  # pip says the second under a constraint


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
    if need := lacking():
        sys.exit(f"Segue needs {need}. Nothing was downloaded.")
    contents = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", *requirements))
    digest = hashlib.sha256(contents + bytes(ROOT)).hexdigest()
    stamp = VENV / f"installed-{requirements[-1]}"
    if stamp.exists() and stamp.read_text() == digest and PYTHON.exists():
        return
    print(f"Installing into {VENV}. This takes a few minutes, once.", flush=True)
    if not (PYTHON.exists() and any(PYTHON.parent.glob("pip*"))):
        call(sys.executable, "-m", "venv", VENV)
    if sys.platform == "linux":  # elsewhere, the usual build is the CPU's
        install_cpu_torch()
    call(PYTHON, "-m", "pip", "install", *(f"--requirement={name}" for name in requirements), "--editable=.")
    stamp.write_text(digest)


def install_cpu_torch() -> None:
    """Ahead of the rest, which it then satisfies: the usual build brings gigabytes of CUDA libraries."""
    pin = next(line for line in (ROOT / "requirements.txt").read_text().split() if line.startswith("torch=="))
    name = pin.replace("==", "-")
    if any(VENV.glob(f"lib/*/site-packages/{name}[.+]*dist-info")):
        return
    pip = [str(PYTHON), "-m", "pip", "install", "--no-deps", "--retries=1", "--timeout=15", f"{pin}+cpu"]
    pytorchs = [*pip, f"--index-url={CPU_INDEX}"]
    # pip's own sources come first: a mirror, or a folder of wheels.
    failure = _failure([*pip, "--quiet"]) and _failure(pytorchs)
    if failure and not any(words in failure for words in ABSENT):  # it is there, and the download broke off
        failure = _failure(pytorchs)
    if failure:
        print(
            f"PyTorch's CPU build could not be had from {CPU_INDEX} ({failure}).\n"
            "Going on with the usual build, which works as well but is several gigabytes larger. "
            "Or press Ctrl+C, and try again on another network.",
            flush=True,
        )


def _failure(command: "list[str]") -> str:
    """The last line of its complaint, or nothing if it went well."""
    try:
        done = subprocess.run(command, stderr=subprocess.PIPE, text=True, errors="replace")
    except KeyboardInterrupt:
        sys.exit(130)
    lines = [line for line in done.stderr.splitlines() if line.strip() and not line.startswith("[notice]")]
    return (lines[-1] if lines else f"status {done.returncode}") if done.returncode else ""
