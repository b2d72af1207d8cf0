"""The app's navigation. Start it with `segue app`."""

from pathlib import Path

import streamlit as st

from app import classroom, frame, permissions

PAGES = {
    "compare": ":material/view_week:",
    "inspect": ":material/search:",
    "ranker": ":material/swap_horiz:",
    "teach": ":material/tune:",
    "learn": ":material/school:",
    "results": ":material/bar_chart:",
}

st.set_page_config(page_title="Segue", page_icon=frame.ICON, layout="wide")
scripts = {Path(__file__).parent / "app" / "pages" / f"{name}.py": icon for name, icon in PAGES.items()}
pages = [st.Page(s, title=s.stem.title(), icon=icon) for s, icon in scripts.items() if s.exists()]
if permissions.opened_to_class() and permissions.is_host():
    pages.append(st.Page(classroom.show, title="Class", icon=":material/qr_code:", url_path="class"))
frame.run(st.navigation(pages, position="top"))
