"""Teach: train a style or a structure from a few examples, and take it elsewhere."""

import streamlit as st

from app.teach import form, library, runs

st.title("Teach")
if job := runs.current():
    runs.show(job)
else:
    st.markdown(
        "From a dozen replies, in a minute or two, the model learns a new **style** (how it says a fact), "
        "and from twenty a new **structure** (how much of a reply is the fact, and what surrounds it)."
    )
    runs.offer_those_under_way()
    form.show()
st.divider()
library.show()
