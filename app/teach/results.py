"""What a finished run shows: figures and replies on the turns that were kept out of it."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from app.teach import figures, library
from app.views import escape
from app.views.charts import draw
from app.views.segments import segments_html
from pipeline.generator import checkpoints
from pipeline.teaching.reports import Report, Trial

_SHOWN = 4


def show(report: Report) -> None:
    named = f"The {report.kind} '{report.name}'"
    if report.name in checkpoints.taught("style" if report.kind == "style" else "structure"):
        st.success(escape.markdown(f"{named} is ready, from {report.trained_on} examples."))
        library.compare_button(report.kind, report.name, "primary")
    else:
        st.info(escape.markdown(f"{named} has since been removed."))
    st.subheader(f"On {len(report.trials)} turns that were kept out of the training", anchor=False)
    left, right = st.columns(2, gap="large")
    with left:
        draw(figures.knowledge_shares(report.figures), "shares")
    with right:
        rows = {
            who.title(): {
                "pklg": f"{own.pklg:.2f}",
                "lklg": f"{own.lklg:.2f}",
                "Words": f"{own.words:.1f}",
                "Segments": f"{own.segments:.1f}",
                "Keeps a fact": f"{own.keeps_a_fact:.0%}",
            }
            for who, own in report.figures.items()
        }
        st.table(pd.DataFrame(rows))
        before = f"plain style with the structure '{report.parent}'"
        st.caption(
            escape.markdown(
                f"pklg and lklg are by similarity. Before is the {before}. "
                f"The figures are of {report.figures['after'].turns} turns: "
                "with so few, small differences are chance."
            )
        )
    _trials(report.trials[:_SHOWN])
    if rest := report.trials[_SHOWN:]:
        with st.expander(f"The other {len(rest)}"):
            _trials(rest)
    with st.expander("The loss curve"):
        draw(figures.loss_curve(report.losses, len(report.losses)), "loss")


def _trials(trials: Sequence[Trial]) -> None:
    for trial in trials:
        with st.container(border=True):
            asked, known = (
                escape.html(" ".join(trial.context[-1:])[-300:]),
                escape.html(" ".join(trial.knowledge)),
            )
            st.html(f'<strong>{asked}</strong> <span class="quiet">Knowledge: {known}</span>')
            replies = {"Example": trial.example, "Before": trial.before, "After": trial.after}
            replies["A sample that was not chosen"] = trial.unchosen
            present = {who: reply for who, reply in replies.items() if reply}
            for column, (who, reply) in zip(st.columns(len(present)), present.items(), strict=True):
                column.html(f'<div class="quiet">{who}</div>{segments_html(reply.text, reply.segments)}')
