"""Who may do what. On this computer alone, everyone may do everything.

Once the server is opened to a class, a visitor may do only what the host has allowed. The host is
whoever has opened the link that `segue app` printed for them.
"""

import os
import secrets
from typing import Literal

import streamlit as st

Action = Literal["train", "models"]
_DOING = {"train": "train, add or remove checkpoints", "models": "load other models"}


def opened_to_class() -> bool:
    local = st.get_option("server.address") in ("localhost", "127.0.0.1", "::1")
    return not local or "SEGUE_HOST_KEY" in os.environ


def is_host() -> bool:
    return not opened_to_class() or bool(st.session_state.get("is_host"))


def allows(action: Action) -> bool:
    return is_host() or action in os.environ.get("SEGUE_ALLOW", "").split(",")


def refusal(action: Action) -> str:
    """What to tell a visitor who may not."""
    return f"Only the host can {_DOING[action]} here. `segue app --allow {action}` lets visitors too."


def recognise_host() -> None:
    """The key leaves the address bar at once, since the host's screen may be on a projector."""
    if (offered := st.query_params.pop("host", None)) and (key := os.environ.get("SEGUE_HOST_KEY")):
        st.session_state["is_host"] = secrets.compare_digest(offered.encode(), key.encode())
