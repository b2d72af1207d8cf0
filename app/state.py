"""A page's inputs: they stay when the user visits another page, and a link or a file restores them.

    inputs = PageState("ranker", {"sentence": "De kat slaapt", "seed": 0}, check=refuse_odd_seeds)
    inputs.restore()                                    # before any widget
    st.text_input("Sentence", **inputs.widget("sentence"))
    inputs.share()                                      # the Share button

A widget that is kept but not shared needs only Streamlit's `key=..., persist_state="session"`.
"""

import copy
import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from types import GenericAlias
from typing import Annotated, Any

import streamlit as st
from pydantic import Field, TypeAdapter
from streamlit.delta_generator import DeltaGenerator

from app import classroom, links
from app.views import escape
from pipeline.errors import SegueError

PARAMETER = "s"


@dataclass(frozen=True)
class PageState:
    """`defaults` names the inputs and fixes their types. Links hold those names, so never change one.

    `check` sees a restored state whose types are right, and raises SegueError where a value is not.
    `types` has those that a default cannot show, and `on_open` is called once a link or a file is opened.
    """

    page: str
    defaults: Mapping[str, Any]
    check: Callable[[Mapping[str, Any]], object] | None = None
    types: Mapping[str, Any] = field(default_factory=dict)
    on_open: Callable[[], object] | None = None

    def key(self, name: str) -> str:
        return f"{self.page}.{name}"

    def widget(self, name: str) -> dict[str, Any]:
        """The arguments that tie a widget to an input. Give the widget no `value` or `default`."""
        return {"key": self.key(name), "persist_state": "session"}

    def __getitem__(self, name: str) -> Any:
        return st.session_state.get(self.key(name), self.defaults[name])

    def values(self) -> dict[str, Any]:
        return {name: self[name] for name in self.defaults}

    def update(self, **values: Any) -> None:
        """In a callback, or before the widgets are drawn."""
        st.session_state.update({self.key(name): copy.deepcopy(value) for name, value in values.items()})

    def restore(self) -> None:
        """Fill in the defaults, and then the link's state, if the page was opened by a link."""
        self.update(**{n: value for n, value in self.defaults.items() if self.key(n) not in st.session_state})
        token, opened = st.query_params.get(PARAMETER), st.session_state.get(self.key("_opened"))
        if token is not None and (opened is None or opened[0] != token):
            self._load(lambda: links.from_token(self.page, token), "link", "so these are the defaults")
            st.session_state[self.key("_opened")] = token, copy.deepcopy(self.values())
        elif opened is not None and opened[1] != self.values():
            st.query_params.pop(PARAMETER, None)  # the address would no longer lead to what is on the page
            st.session_state.pop(self.key("_note"), None)
            del st.session_state[self.key("_opened")]
        with st.container():
            if note := st.session_state.get(self.key("_note")):
                st.warning(escape.markdown(note), icon=":material/link_off:")

    def is_linked(self) -> bool:
        """Whether the address holds a link to these inputs, for a page that has several sets of them."""
        with suppress(SegueError):
            return bool(links.from_token(self.page, st.query_params.get(PARAMETER, "")))
        return False

    def share(self, more: Callable[[], object] | None = None) -> DeltaGenerator:
        """The Share button. Anything else under it, such as a download, is drawn by `more` or later in the
        place returned."""
        state = self.values()
        file, link = links.to_file(self.page, state), ""
        if len(file) <= 50 * links.LONGEST_LINK:  # compressing whole documents would slow every click
            link = f"{classroom.page_url()}?{PARAMETER}={links.to_token(self.page, state)}"
        with st.popover("Share", icon=":material/share:"):
            if 0 < len(link) <= links.LONGEST_LINK:
                st.caption("This link restores the page as it is now, for anyone who can reach this server.")
                st.container(key="share-link").code(link, language=None, width=420)
            else:
                st.caption("This is too long for a link. Send the file, which opens below.")
            place = st.container()
            if more:
                with place:
                    more()
            st.download_button(
                "Save the inputs as a file",
                file,
                f"segue-{self.page}.json",
                "application/json",
                on_click="ignore",
                icon=":material/download:",
                width="stretch",
            )
            st.container(key="share-open").file_uploader(
                "Open a saved file",
                type="json",
                key=self.key("_file"),
                on_change=self._open_file,
                max_upload_size=links.LARGEST_STATE // 1_000_000,
            )
        return place

    def checked(self, state: Mapping[str, Any]) -> dict[str, Any]:
        """The whole state. What an older link lacks takes its default, and what is unknown is dropped."""
        whole = {
            name: _typed(self.types.get(name) or _type_of(default), state[name], name)
            if name in state
            else default
            for name, default in self.defaults.items()
        }
        if self.check:
            self.check(whole)
        return whole

    def _open_file(self) -> None:
        st.session_state.pop(self.key("_note"), None)
        if file := st.session_state[self.key("_file")]:
            self._load(lambda: links.from_file(self.page, file.getvalue()), "file", "so nothing has changed")

    def _load(self, read: Callable[[], Mapping[str, Any]], source: str, outcome: str) -> None:
        try:
            self.update(**self.checked(read()))
        except SegueError as error:
            st.session_state[self.key("_note")] = f"That {source} could not be opened ({error}), {outcome}."
        else:
            if self.on_open:
                self.on_open()


def forget_link() -> None:
    st.query_params.pop(PARAMETER, None)


def _type_of(default: Any) -> Any:
    """A list holds what the default's does, or else strings. An integer is one that a browser can hold."""
    if isinstance(default, list | tuple):
        item = _type_of(default[0] if default else "")
        return GenericAlias(list, item) if isinstance(default, list) else GenericAlias(tuple, (item, ...))
    if type(default) is int:
        return Annotated[int, Field(gt=-(2**53), lt=2**53)]
    return Any if default is None else type(default)


def _typed(shape: Any, value: Any, name: str) -> Any:
    """JSON can carry lone surrogates, which are dropped."""
    try:
        text = json.dumps(value, ensure_ascii=False).encode(errors="ignore")
        return TypeAdapter(shape).validate_json(text, strict=True)
    except (ValueError, RecursionError) as error:
        raise SegueError(f"its {name} is damaged") from error
