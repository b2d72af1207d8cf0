from streamlit.testing.v1 import AppTest


def page():
    import streamlit as st

    from app.views import columns

    columns.uploader("Facts", "facts")
    st.text(repr([(turn.knowledge, turn.response) for turn in columns.turns("facts", need_response=False)]))


def test_a_page_gets_the_turns_of_the_columns_chosen():
    app = AppTest.from_function(page, default_timeout=60).run()
    app.file_uploader[0].set_value(("a.csv", b"Claim,Topic\nCats purr.,pets\n", "text/csv")).run()
    assert "knowledge or response column" in app.error[0].value and app.text[-1].value == "[]"
    next(box for box in app.selectbox if box.label == "Knowledge").select("Claim").run()
    assert not app.error and app.text[-1].value == "[(('Cats purr.',), '')]"
