"""What a writer has written, as a reply."""

import math
from dataclasses import replace

from pipeline.decoding.replies import Reply, Request, Token
from pipeline.decoding.writer import Writer
from pipeline.knowledge.findings import Answer, Checked, Selection
from pipeline.text.measures import shares
from pipeline.text.words import unsupported


def draft_of(request: Request, style: str, writer: Writer, selection: Selection, answer: Answer) -> Reply:
    text, segments, source = writer.text(), writer.segments(), writer.source
    notes = {
        "There is no knowledge, so only the context module speaks.": not source.has_knowledge,
        "The model reads only the start of the selected knowledge.": source.knowledge_cut,
        "The model reads only the end of the conversation.": source.context_cut,
    }
    return Reply(
        request, style, text, segments, shares(text, segments, _knowledge(request, selection)), selection,
        tuple(note for note, applies in notes.items() if applies), answer, draft=True,
    )  # fmt: skip


def finished(draft: Reply, writer: Writer, checked: Checked) -> Reply:
    offsets = writer.offsets()
    tokens = tuple(
        Token(
            start, end, step.module, math.exp(step.log_probability), step.boundary_probability,
            step.adapter_effect, step.module_probabilities,
        )
        for step, start, end in zip(writer.steps, offsets, [*offsets[1:], len(draft.text)], strict=True)
    )  # fmt: skip
    sources = _knowledge(draft.request, draft.selection) + draft.request.turn.context
    return replace(
        draft, draft=False, tokens=tokens, unsupported=tuple(unsupported(draft.text, sources)),
        supports=checked.supports, faithfulness=checked.faithfulness,
    )  # fmt: skip


def _knowledge(request: Request, selection: Selection) -> tuple[str, ...]:
    """Of documents, only what was selected."""
    return request.turn.knowledge + selection.read if selection.total else ()
