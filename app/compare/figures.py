"""Compare's charts."""

from collections.abc import Mapping, Sequence

import plotly.graph_objects as go

from app.compare.cards import shortened
from app.views import escape, palette
from pipeline.decoding.replies import Reply
from pipeline.evaluation.dials import SETTINGS, Dial, Reading
from pipeline.text.measures import Shares

DIAL_AXES = {
    "strength": ("Style strength", "Confidence that it has the style"),
    "knowledge_bias": ("Knowledge bias", "Words from knowledge modules (lklg)"),
}
_LEGEND = {
    "orientation": "h",
    "y": 1.0,
    "yanchor": "bottom",
    "x": 1.0,
    "xanchor": "right",
    "traceorder": "normal",
}


def _figure(title: str, height: int) -> go.Figure:
    heading = {
        "text": escape.plotly(title),
        "font": {"size": 15},
        "x": 0,
        "y": 1,
        "yanchor": "top",
        "pad": {"t": 6},
    }
    margin = {"l": 8, "r": 8, "t": 56, "b": 8}
    figure = go.Figure(layout={"title": heading, "height": height, "margin": margin, "legend": _LEGEND})
    return figure.update_xaxes(automargin=True, fixedrange=True).update_yaxes(
        automargin=True, fixedrange=True
    )


def _by_token(reply: Reply, values: Sequence[float], title: str, measure: str, top: float) -> go.Figure:
    """A bar for each token in its module's colour, with a line wherever a segment really ended."""
    figure = _figure(title, 250)
    labels = [escape.plotly(reply.text[token.start : token.end]) for token in reply.tokens]
    for module in dict.fromkeys(token.module for token in reply.tokens):
        own = [i for i, token in enumerate(reply.tokens) if token.module == module]
        figure.add_bar(
            x=own,
            y=[values[i] for i in own],
            customdata=[labels[i] for i in own],
            name=module,
            width=0.8,
            marker_color=palette.colour(module),
            hovertemplate=f"%{{customdata}}<br>{measure}: %{{y:.1%}}",
        )
    for i, token in enumerate(reply.tokens):
        if i and token.module_probabilities:
            figure.add_vline(i - 0.5, line={"dash": "dot", "width": 1.5, "color": palette.GREY})
    figure.update_xaxes(tickvals=list(range(len(labels))), ticktext=labels, tickangle=-45)
    figure.update_yaxes(range=[0, top], tickformat=".0%", title=measure)
    return figure.update_layout(barmode="overlay", showlegend=True)


def boundaries(reply: Reply, title: str) -> go.Figure:
    return _by_token(reply, [token.boundary_probability for token in reply.tokens], title, "Boundary", 1.0)


def adapters(reply: Reply, title: str, strongest: float) -> go.Figure:
    """`strongest` sets the scale, so that several replies can share one."""
    effects = [token.adapter_effect for token in reply.tokens]
    return _by_token(reply, effects, title, "Change", 1.05 * strongest or 1.0)


def modules(reply: Reply, title: str) -> go.Figure:
    """A bar for each segment, divided by the prior's probabilities. A tick marks the module that wrote it, in
    the label too, since a plan may pick one whose share is too small to see."""
    openings = [(token, token.module_probabilities) for token in reply.tokens if token.module_probabilities]
    rows = list(range(len(openings)))
    figure = _figure(title, 110 + 44 * len(rows))
    for module in dict.fromkeys(name for token, offered in openings for name in (*offered, token.module)):
        shares = [probabilities.get(module, 0.0) for _, probabilities in openings]
        ticks = ["✓ " * (token.module == module) for token, _ in openings]
        figure.add_bar(
            y=rows,
            x=shares,
            orientation="h",
            name=module,
            marker_color=palette.colour(module),
            text=[f"{tick}{share:.0%}" for tick, share in zip(ticks, shares, strict=True)],
            textposition="inside",
            insidetextanchor="middle",
            textangle=0,
            hovertemplate="%{x:.1%}",
        )
    labels = [
        f"{escape.plotly(shortened(reply.text[t.start :], 18))}<br><b>✓ {escape.plotly(t.module)}</b>"
        for t, _ in openings
    ]
    figure.update_yaxes(tickvals=rows, ticktext=labels, autorange="reversed")
    figure.update_xaxes(range=[0, 1], tickformat=".0%")
    return figure.update_layout(barmode="stack", showlegend=True, uniformtext={"minsize": 11, "mode": "hide"})


def knowledge_shares(groups: Mapping[str, Sequence[Shares]], title: str, by_module: bool) -> go.Figure:
    """Each group's mean pklg and lklg. By similarity, a turn without knowledge has neither."""
    figure = _figure(title, 300)
    for measure, meaning, colour in (("pklg", "segments", palette.SKY), ("lklg", "words", palette.ORANGE)):
        field = f"{measure}_module" if by_module else measure
        known = [[v for s in group if (v := getattr(s, field)) is not None] for group in groups.values()]
        figure.add_bar(
            x=[escape.plotly(name) for name in groups],
            y=[sum(v) / len(v) if v else None for v in known],
            name=f"{measure} ({meaning})",
            marker_color=colour,
            texttemplate="%{y:.2f}",
            textposition="outside",
            hovertemplate="%{y:.2f}",
        )
    return figure.update_xaxes(type="category").update_yaxes(range=[0, 1.12])


def dial_range(readings: Sequence[Reading], dial: Dial, current: float) -> go.Figure:
    figure = _figure("", 340)
    for style in dict.fromkeys(reading.style for reading in readings):
        own = [reading for reading in readings if reading.style == style]
        settings, colour = [reading.setting for reading in own], palette.colour(style)
        figure.add_scatter(
            x=settings,
            y=[reading.mean for reading in own],
            name=style,
            legendgroup=style,
            mode="lines",
            line={"color": colour, "width": 3},
            hovertemplate="%{y:.0%} over the candidates",
        )
        figure.add_scatter(
            x=settings,
            y=[reading.value for reading in own],
            name=style,
            legendgroup=style,
            mode="markers",
            marker={"color": colour, "size": 11},
            showlegend=False,
            hovertemplate="%{customdata}<br>%{y:.0%}",
            customdata=[escape.plotly(reading.text) for reading in own],
        )
    figure.add_vline(current, line={"dash": "dot", "color": palette.GREY}, annotation_text="now")
    low, *_, high = SETTINGS[dial]
    room = (high - low) / 20
    figure.update_xaxes(title=DIAL_AXES[dial][0], tickvals=SETTINGS[dial], range=[low - room, high + room])
    figure.update_yaxes(title=DIAL_AXES[dial][1], range=[-0.05, 1.1], tickformat=".0%")
    return figure.update_layout(showlegend=True, margin_t=30)
