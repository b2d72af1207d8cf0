import pytest


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Nothing that a test teaches reaches the user's own folder."""
    monkeypatch.setenv("SEGUE_HOME", str(tmp_path / "home"))
    return tmp_path / "home"
