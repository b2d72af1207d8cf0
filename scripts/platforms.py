"""Where the pinned PyTorch and ONNX Runtime have builds. An old Python must be able to run this too."""

import platform
import sys

OLDEST_PYTHON, NEWEST_PYTHON = (3, 11), (3, 14)
OLDEST_MACOS = (14,)
OLDEST_GLIBC = (2, 28)


def lacking() -> str:
    """What Segue needs and this computer has not, or nothing."""
    python, system, machine = sys.version_info[:2], platform.system(), platform.machine().lower()
    if system == "Darwin":
        if machine != "arm64":
            if "ARM64" in platform.version():
                return "an arm64 Python, and this one is for Intel, running under Rosetta"
            return "a Mac with Apple silicon: PyTorch has no build for Intel Macs"
        if _numbers(macos := platform.mac_ver()[0]) < OLDEST_MACOS:
            return f"macOS {_dotted(OLDEST_MACOS)} or newer, and this is {macos}"
    elif system == "Linux":
        if machine not in ("x86_64", "aarch64"):
            return f"an x86-64 or 64-bit Arm processor, and this is {machine}"
        library, version = platform.libc_ver()
        if library != "glibc" or _numbers(version) < OLDEST_GLIBC:
            found = f"{library} {version}".strip() or "another C library"
            return f"a Linux with glibc {_dotted(OLDEST_GLIBC)} or newer, and this has {found}"
    elif system != "Windows":
        return f"Linux, macOS or Windows, and this is {system}"
    elif "AMD64" not in sys.version:  # the Python's own kind: Windows on Arm can run this one too
        return "the 64-bit x86 build of Python on Windows"
    if sys.maxsize < 2**32:
        return "a 64-bit Python"
    if not OLDEST_PYTHON <= python <= NEWEST_PYTHON:
        return f"Python {_dotted(OLDEST_PYTHON)} to {_dotted(NEWEST_PYTHON)}, and this is {_dotted(python)}"
    return ""


def _numbers(version: str) -> "tuple[int, ...]":
    return tuple(int(part) for part in version.split(".") if part.isdigit())


def _dotted(numbers: "tuple[int, ...]") -> str:
    return ".".join(map(str, numbers))
