"""No test reads or writes the user's own data folder or cache."""

import os

import pytest


@pytest.fixture(scope="session", autouse=True)
def _own_folders(pytestconfig, tmp_path_factory):
    """The cache outlives the run, since the fast path's graphs are slow to build."""
    kept = pytestconfig.rootpath / ".pytest_cache" / "segue"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SEGUE_HOME", str(tmp_path_factory.mktemp("home")))
        patch.setenv("SEGUE_CACHE", os.environ.get("SEGUE_CACHE") or str(kept))
        yield


@pytest.fixture(scope="module", autouse=True)
def _own_home(_own_folders, tmp_path_factory):
    """What the tests of one file teach, those of the next do not find."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SEGUE_HOME", str(tmp_path_factory.mktemp("home")))
        yield


def pytest_itemcollected(item):
    if item.path.parent.name == "browser":
        item.add_marker(pytest.mark.slow)
