"""Who may do what. On this computer alone, everyone may do everything.

Once the server is opened to a class, a visitor may do only what the host has allowed. The host is
any browser that has opened the link that `segue app` printed for them.
"""

import os
from typing import Literal

import streamlit as st

from pipeline.serving.addresses import LOCAL
from pipeline.serving.gate import Pass

Action = Literal["train", "models"]
_DOING = {"train": "train, add or remove checkpoints", "models": "load other models"}


def opened_to_class() -> bool:
    return st.get_option("server.address") not in LOCAL or bool(os.environ.get("SEGUE_HOST_KEY"))


def is_host() -> bool:
    if key := os.environ.get("SEGUE_HOST_KEY"):
        return Pass(key, st.get_option("server.port")).is_among(st.context.cookies)
    return not opened_to_class()


def allows(action: Action) -> bool:
    return is_host() or action in os.environ.get("SEGUE_ALLOW", "").split(",")


def refusal(action: Action) -> str:
    """What to tell a visitor who may not."""
    return f"Only the host can {_DOING[action]} here. `segue app --allow {action}` lets visitors too."
