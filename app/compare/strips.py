"""The strip under a reply: each word with its boundary probability, its module and its adapter effect.

It is HTML and no figure, so that it wraps like the text that it charts.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from statistics import fmean

from app.views import escape
from app.views.segments import coloured
from pipeline.decoding.replies import Reply, Token

KEY_HTML = (
    '<div class="strip-key quiet"><span><i class="boundary"></i>above a word: the probability of a boundary'
    ' after it</span><span><i class="band"></i>its colour: the module that wrote it</span><span>'
    '<i class="effect"></i>below: the adapters\' effect, on one scale for all replies</span></div>'
)


@dataclass(frozen=True)
class Word:
    text: str
    module: str
    boundary: float  # after its last token
    effect: float  # the mean of its tokens'


def words(reply: Reply) -> list[Word]:
    groups: list[list[Token]] = []
    for token in reply.tokens:
        opens = token.module_probabilities or reply.text[token.start - 1 : token.start].isspace()
        if not groups or (opens and token.start > groups[-1][0].start):
            groups.append([])
        groups[-1].append(token)
    return [
        Word(
            reply.text[tokens[0].start : tokens[-1].end].strip(),
            tokens[-1].module,
            tokens[-1].boundary_probability,
            fmean(token.adapter_effect for token in tokens),
        )
        for tokens in groups
    ]


def strongest(replies: Iterable[Reply]) -> float:
    return max((word.effect for reply in replies for word in words(reply)), default=0.0)


def strip_html(reply: Reply, scale: float = 0.0) -> str:
    """`scale` is the adapter effect that fills a bar, where several replies share one."""
    if not reply.tokens:
        return ""
    scale = scale or strongest([reply]) or 1.0
    columns = "".join(
        f'<span class="word" {coloured(word.module)} title="{escape.html(word.module)}: boundary '
        f'{word.boundary:.0%}, adapter effect {word.effect:.1%}">'
        f'<span class="over"><i class="boundary" style="height:{word.boundary:.0%}"></i></span>'
        f'<span class="band">{escape.html(word.text)}</span>'
        f'<span class="under"><i class="effect" style="height:{word.effect / scale:.0%}"></i></span></span>'
        for word in words(reply)
    )
    shares = "".join(
        f'<span title="The share of its {units} that are knowledge, by similarity">{name}'
        f'<b>{share:.2f}</b><span class="meter"><i style="width:{share:.0%}"></i></span></span>'
        for name, share, units in (
            ("pklg", reply.shares.pklg, "segments"),
            ("lklg", reply.shares.lklg, "words"),
        )
        if share is not None
    )
    return f'<div class="strip"><div class="words">{columns}</div><div class="shares">{shares}</div></div>'
