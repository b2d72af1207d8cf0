"""Chat logs, in which each of the assistant's messages is a turn."""

from collections.abc import Iterator
from typing import Any

from pipeline.turns.cells import TEXT_KEYS, texts
from pipeline.turns.types import Turn

_ROLE_KEYS = ("role", "from", "speaker", "sender", "author", "type")
_ASSISTANT = {"assistant", "gpt", "chatgpt", "bot", "chatbot", "model", "ai", "agent", "wizard"}
_USER = {"user", "human", "customer", "apprentice", "prompter"}
_KNOWLEDGE = {"system", "developer", "tool", "function", "observation", "ipython"}
_SILENT = {"function_call", "tool_call"}


def _role(message: dict[str, Any]) -> str:
    return next((str(message[name]).strip().lower() for name in _ROLE_KEYS if name in message), "")


def is_chat(cell: Any) -> bool:
    """Whether it is a list of messages, of which one at least is by a user or an assistant."""
    return (
        isinstance(cell, list)
        and all(isinstance(message, dict) and _role(message) for message in cell)
        and any(_role(m) in _ASSISTANT | _USER and not m.keys().isdisjoint(TEXT_KEYS) for m in cell)
    )


def is_answered(chat: list[dict[str, Any]]) -> bool:
    return _role(chat[-1]) in _ASSISTANT


def _said(chat: list[dict[str, Any]]) -> Iterator[tuple[str, str]]:
    """Each message's role and text. A call to a tool has none, and what the tool returns is the tool's."""
    for message in chat:
        role, content = _role(message), message.get("content")
        if role in _SILENT or message.keys().isdisjoint(TEXT_KEYS):
            continue
        if isinstance(content, list) and any(
            isinstance(p, dict) and p.get("type") == "tool_result" for p in content
        ):
            role = "tool"
        if text := "\n".join(texts([message], "message")):
            yield role, text


def knowledge(chat: list[dict[str, Any]]) -> tuple[str, ...]:
    return tuple(item for role, text in _said(chat) if role in _KNOWLEDGE for item in texts(text, "message"))


def turns(chat: list[dict[str, Any]]) -> Iterator[Turn]:
    """The context is what was said before, and the knowledge what the system and tools had given."""
    said: list[str] = []
    known: tuple[str, ...] = ()
    for role, text in _said(chat):
        if role in _KNOWLEDGE:
            known += texts(text, "message")
            continue
        if role in _ASSISTANT:
            yield Turn(tuple(said), known, text)
        said.append(text)
