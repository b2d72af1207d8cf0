"""The set-up, with pip and the computer played by stand-ins."""

import importlib
import subprocess
from types import SimpleNamespace

import pytest

from pipeline.store.paths import ROOT

ABSENT, BROKEN = "ERROR: No matching distribution found for torch", "ReadTimeoutError"


@pytest.fixture
def setup(monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(ROOT / "scripts")
    environment, commands, complaints = importlib.import_module("environment"), [], []

    def run(command, **_):
        commands.append("index" if environment.CPU_INDEX in command[-1] else "own")
        assert "--no-deps" in command and any(part.endswith("+cpu") for part in command)
        complaint = complaints.pop(0)
        if complaint is KeyboardInterrupt:
            raise complaint
        return SimpleNamespace(returncode=int(bool(complaint)), stderr=complaint)

    def be(system="Linux", machine="x86_64", release="2.36", python=(3, 11), build=""):
        fake = SimpleNamespace(
            system=lambda: system, machine=lambda: machine, version=lambda: build, mac_ver=lambda: (release,),
            libc_ver=lambda: ("glibc" if release else "", release),
        )  # fmt: skip
        monkeypatch.setattr("platforms.platform", fake)
        monkeypatch.setattr(
            "platforms.sys", SimpleNamespace(version_info=python, version=build, maxsize=2**63)
        )
        monkeypatch.setattr(
            environment, "sys", SimpleNamespace(platform=system.lower(), executable="python", exit=leave)
        )

    def leave(reason):
        raise SystemExit(reason)

    monkeypatch.setattr(environment, "VENV", tmp_path)
    monkeypatch.setattr(environment, "PYTHON", tmp_path / "python")
    monkeypatch.setattr(subprocess, "run", run)
    monkeypatch.setattr(subprocess, "call", lambda command, **_: commands.append(command[2]) or 0)
    be()
    return SimpleNamespace(
        install=lambda: environment.install("requirements.txt"), be=be, ran=commands, complaints=complaints
    )


@pytest.mark.parametrize(
    ("complaints", "tried", "falls_back"),
    [
        ([""], ["own"], False),
        ([ABSENT, ""], ["own", "index"], False),
        ([ABSENT, BROKEN, ""], ["own", "index", "index"], False),
        ([ABSENT, ABSENT], ["own", "index"], True),
        ([ABSENT, BROKEN, BROKEN], ["own", "index", "index"], True),
    ],
)
def test_linux_gets_the_cpu_build_from_wherever_it_can_be_had(setup, capsys, complaints, tried, falls_back):
    setup.complaints += complaints
    setup.install()
    assert setup.ran == ["venv", *tried, "pip"]
    assert ("gigabytes" in capsys.readouterr().out) == falls_back


def test_an_interruption_does_not_start_the_large_download(setup):
    setup.complaints += [ABSENT, KeyboardInterrupt]
    with pytest.raises(SystemExit, match="130"):
        setup.install()
    assert "pip" not in setup.ran


@pytest.mark.parametrize("build", ["", "+cpu", "+cu130"])
def test_a_torch_of_the_pinned_version_stays(setup, tmp_path, build):
    pin = next(line for line in (ROOT / "requirements.txt").read_text().split() if line.startswith("torch=="))
    (tmp_path / f"lib/python3.11/site-packages/{pin.replace('==', '-')}{build}.dist-info").mkdir(parents=True)
    setup.install()
    assert setup.ran == ["venv", "pip"]


@pytest.mark.parametrize(
    "computer",
    [("Darwin", "arm64", "14.0"), ("Darwin", "arm64", "26.1"), ("Windows", "ARM64", "", (3, 14), "AMD64")],
)
def test_macos_and_windows_take_the_usual_build(setup, computer):
    setup.be(*computer)
    setup.install()
    assert setup.ran == ["venv", "pip"]


@pytest.mark.parametrize(
    ("computer", "told"),
    [
        (("Darwin", "x86_64", "15.1"), "Intel Macs"),
        (("Darwin", "x86_64", "15.1", (3, 12), "RELEASE_ARM64_T6000"), "Rosetta"),
        (("Darwin", "arm64", "13.6.1"), "macOS 14 or newer, and this is 13.6.1"),
        (("Linux", "armv7l"), "this is armv7l"),
        (("Linux", "x86_64", "2.9"), "glibc 2.28 or newer"),
        (("Linux", "aarch64", ""), "another C library"),
        (("Windows", "ARM64", "", (3, 12), "ARM64"), "x86 build of Python"),
        (("FreeBSD",), "this is FreeBSD"),
        (("Linux", "x86_64", "2.36", (3, 10)), "3.11 to 3.14, and this is 3.10"),
        (("Linux", "x86_64", "2.36", (3, 15)), "this is 3.15"),
    ],
)
def test_a_computer_without_builds_is_told_before_anything_runs(setup, computer, told):
    setup.be(*computer)
    with pytest.raises(SystemExit, match=told):
        setup.install()
    assert not setup.ran
