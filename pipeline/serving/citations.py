"""Which sentence a reply rests on."""

from pipeline.decoding.replies import Reply
from pipeline.knowledge.findings import CHAT, NO_CLAIM, SUPPORTED, UNKNOWN, Sentence


def is_unanswered(reply: Reply) -> bool:
    """Whether the reply was written to say that the knowledge has no answer."""
    return bool(reply.answer and reply.answer.sure and reply.answer.kind == UNKNOWN)


def cited(reply: Reply) -> Sentence | None:
    """Of the sentences that the generator read, the one that supports the reply, or else the first.

    A reply that does not know cites nothing, and neither does chat that claims nothing.
    """
    read = [sentence for sentence in reply.selection.sentences if sentence.selected]
    is_chat = reply.answer and reply.answer.kind == CHAT
    if not read or is_unanswered(reply) or (is_chat and all(s.verdict == NO_CLAIM for s in reply.supports)):
        return None
    evidence = [s.evidence for s in reply.supports if s.verdict == SUPPORTED and s.evidence]
    return next((s for s in read if any(e in s.text or s.text in e for e in evidence)), read[0])


def is_far(reply: Reply) -> bool:
    """Whether the selector doubts that even its best sentence is on the matter asked."""
    return reply.selection.fit is not None and reply.selection.fit < 0.5
