"""Users' text stays text, in each of the three languages that a page is drawn in."""

import html as _html
import re
import textwrap

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Streamlit finds emoji, icons, arrows and addresses after it has undone Markdown's escapes.
_STILL_MARKUP = re.compile(r"(?<=:)(?=[\w+/-])|(?<=[-<>~])(?=[->=])|(?<=@)(?=\w)|(?<=www)(?=\.)")
_WORD_JOINER = "\u2060"  # invisible


def markdown(text: object) -> str:
    """For st.markdown, captions, alerts and widget labels."""
    escaped = _PUNCTUATION.sub(r"\\\g<0>", _STILL_MARKUP.sub(_WORD_JOINER, str(text)))
    return "  \n".join(line.strip() for line in escaped.splitlines())


def sentence(message: object) -> str:
    """An error's message as Markdown, with a capital and a full stop."""
    text = str(message).rstrip(".")
    return markdown(f"{text[:1].upper()}{text[1:]}.")


def html(text: object) -> str:
    """For st.html, in an element or an attribute."""
    return _html.escape(str(text))


def plotly(text: object, width: int = 60) -> str:
    """For a figure's labels and tooltips, wrapped at `width`. Pass it as data, not inside a template."""
    lines = textwrap.wrap(str(text), width)
    return "<br>".join(_html.escape(line, quote=False).replace("$", "&#36;") for line in lines)
