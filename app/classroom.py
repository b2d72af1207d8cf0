"""The host's own page: the class's address, as text and as a QR code for the projector."""

import os
from urllib.parse import urlsplit

import segno
import streamlit as st

from app import permissions
from pipeline.serving.addresses import LOCAL, class_urls


def urls() -> list[str]:
    """Looked up each time, since a laptop changes networks."""
    return class_urls(
        st.get_option("server.address"), st.get_option("server.port"), os.environ.get("SEGUE_URL")
    )


def page_url() -> str:
    """This page's address for a link. The host's own is `localhost`, which would lead a student nowhere."""
    url = st.context.url or ""
    if permissions.opened_to_class() and urlsplit(url).hostname in LOCAL and (found := urls()):
        return found[0] + urlsplit(url).path
    return url


def show() -> None:
    st.title("Join the class")
    if not (found := urls()):
        st.info(
            "Segue listens only on this computer. Name your proxy's address with `segue app --url ADDRESS`."
            if st.get_option("server.address") in LOCAL
            else "This computer is on no network. Join the class's, and reload this page."
        )
        return
    code, words = st.columns([2, 3], gap="large", vertical_alignment="center")
    place = words.container()
    url = (
        words.radio("This computer is on several networks. The class's is at", found)
        if found[1:]
        else found[0]
    )
    place.header(f"`{url}`", anchor=False)
    place.caption("Scan the code, or type the address. It gives a visitor's rights, and not yours.")
    code.image(segno.make_qr(url).svg_inline(scale=16, light="white", omitsize=True), width="stretch")
