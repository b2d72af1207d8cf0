"""Lesson 3: the adapters' strength as a dial."""

import math

import streamlit as st

from app.learn import charts
from app.learn.inputs import chosen_turn, dial
from app.learn.lessons import Answer
from app.learn.prose import note
from app.learn.shared import computed
from app.views.segments import segments_html
from pipeline.lessons.examples import STRENGTHS
from pipeline.lessons.strength import STEM, sweep

_CHOICES = (0.0001, 0.005, 0.1, 1.0)  # the question's, as shares


def show() -> Answer:
    swept = computed(sweep, chosen_turn())
    strength = dial("Strength s", "strength")
    highest = max(t.adapter_effect for row in swept.replies.values() for reply in row for t in reply.tokens)
    replies = {style: row[STRENGTHS.index(strength)] for style, row in swept.replies.items()}
    for reply in replies.values():
        st.html(segments_html(reply.text, reply.segments, supports=reply.supports))
    for column, (style, reply) in zip(st.columns(2, gap="large"), replies.items(), strict=True):
        with column:
            words = charts.next_words(swept.next_words[style], strength)
            charts.draw(f"The {style} module's next token after “{STEM}”", words)
            charts.draw(f"How much the {style} adapters change x", charts.adapter_effects(reply, highest))
    note(
        "Start at 0, where both modules are the plain one. The probabilities slide, but the words jump: "
        "where does the attitude first appear? Decoding is greedy, so only the dial changes the replies. "
        "It also scales the style's voice, one vector that the context module hears."
    )
    share = swept.adapter_weights / swept.base_weights
    return Answer(
        min(range(len(_CHOICES)), key=lambda i: abs(math.log(share / _CHOICES[i]))),
        f"They hold {swept.adapter_weights:,} weights to Flan-T5's {swept.base_weights:,}, which is "
        f"{share:.2%}. Flan-T5 stays frozen and styles share no adapter, so a new style cannot harm an old "
        "one. Turn the dial below to see what so few weights can do.",
    )
