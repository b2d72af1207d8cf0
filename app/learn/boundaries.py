"""Lesson 2: the prior and the posterior, Gumbel draws, and the ELBO's terms."""

import streamlit as st

from app.learn import charts
from app.learn.inputs import chosen_turn, counter, dial
from app.learn.lessons import Answer
from app.learn.shared import computed
from app.views import escape
from app.views.segments import segments_html
from pipeline.lessons.boundaries import latents_of, soft_samples


def show() -> Answer:
    latents = computed(latents_of, chosen_turn())
    left, right = st.columns(2, gap="large")
    with left:
        index = counter("Draw from the posterior", "draw", len(latents.draws))
    with right:
        temperature = dial("Gumbel temperature τ", "temperature")
    draw = latents.draws[index]
    st.html(segments_html(latents.text, draw.segments))

    left, right = st.columns(2, gap="large")
    with left:
        charts.draw("The chance of a boundary after each word", charts.prior_and_posterior(latents, index))
        charts.draw("The ELBO's terms for each draw", charts.elbo_terms(latents, index))
        st.caption(
            f"This draw: {draw.likelihood:.1f} for the words, less {draw.module_kl:.1f} and "
            f"{draw.boundary_kl:.1f} for the two KLs, makes {draw.elbo:.1f}. The mean of all the draws, "
            f"{latents.elbo:.1f}, estimates the ELBO. Higher is better: which modules suit the words best?"
        )
    with right:
        charts.draw("This draw, before and after rounding", charts.relaxed_draw(latents, index, temperature))
        gap = min(latents.gaps, key=lambda gap: abs(gap.logit))
        samples = soft_samples(gap, temperature)
        charts.draw(f"Many draws after “{escape.markdown(gap.after)}”", charts.soft_histogram(samples))
        st.caption(
            f"Of {len(samples):,} soft samples at the least certain gap, "
            f"{sum(s > 0.5 for s in samples) / len(samples):.0%} round to a boundary. "
            f"The posterior says {gap.posterior:.0%}."
        )
    return Answer(
        0,
        "A soft sample is above a half exactly when the logit plus the noise is above zero, and dividing "
        "by τ cannot change a sign. The temperature shapes only the gradient: near 0 it is faithful but "
        "noisy, and higher up it is smooth but biased. Move the dial below: the bars change, and the "
        "triangles stay.",
    )
