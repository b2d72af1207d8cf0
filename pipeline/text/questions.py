"""Whether an utterance asks something, and what the opening of a reply commits to."""

import re

_VERB = "is|are|was|were|am|do|does|did|have|has|had|can|could|will|would|should|may|must"
_WHO = "i|it|they|he|she|we|you|there|that|this"
_END = r"\s*(?:[.,!;:?]|$)"
_WH = "what|how|when|where|who|why|which|whose"
_QUESTION = re.compile(rf"(?i)\?|^(?:{_WH}|{_VERB}|tell me)\b")
_POLAR = re.compile(rf"(?i)(?:^|[.!,?] )(?:(?:and|so|but) )?(?:{_VERB})(?:n't)?\b[^.!]*$")
_OPEN = re.compile(
    r"(?i)\b(?:what(?:'s| is| are| was| were) (?:it|he|she|they|that)(?: like)?"
    r"|tell me (?:more|something|anything)"
    r"|(?:what do you know|what can you tell me|tell me(?: more)?) about (?:it|them|him|her|that|this))\W*$"
)
_FILLER = re.compile(
    r"^(?:(?:oh|ooh|ah|aha|whoops|oops|well|wow|goodness|gosh|believe it or not|shockingly|"
    r"actually|sadly|alas|unfortunately|regrettably|happily|luckily|thankfully|sorry|"
    r"oddly|amazingly|surprisingly|astonishingly|incredibly|remarkably|strangely|apparently|honestly|in fact|"
    r"good news|i'm (?:so )?sorry|i am sorry|i'm afraid|i am afraid|afraid|i regret|i fear)\b"
    r"(?: enough| that| but)?[,!.:]?(?: but)? )+"
)
_NOT = r"(?:n't|not| not)"
_UNKNOWN = re.compile(
    rf"\b(?:i|we) (?:really |honestly |just |actually )?(?:(?:do|ca|can|could|would){_NOT} "
    r"(?:really |even |actually |quite )?(?:know|say|tell|confirm|see|find|give|name|quote)"
    rf"|have{_NOT} been (?:told|given|informed|advised))"
    rf"|\bwe (?:are (?:unable|not able) to (?:say|confirm|state|advise)"
    rf"|(?:do{_NOT} (?:have|hold)|have no|hold no) (?:any |that |the )?"
    r"(?:information|details|record|data|figure))"
    rf"|\bi(?: (?:do|have){_NOT}| have no| have nothing| hold no| lack| wasn't told"
    r"| wish i (?:knew|could tell)|(?:'m| am) (?:not sure|unsure|unable|not able|not told)|'ve no"
    r"| cannot (?:provide|state))"
    rf"|\b(?:is|are|was|were){_NOT} (?:given|stated|listed|mentioned|specified|recorded|known|something i)"
    rf"|\b(?:do|does){_NOT} (?:say|mention|state|specify)|\brecords do not (?:show|indicate|include)"
    r"|(?<!had )\bno (?:idea|clue|information|word on|mention|details|record)"
    r"|\bnothing (?:here|i have|says|to go on)|\bnot sure\b|\ba mystery\b|\bbeats me\b|\bunknown to me\b"
)
_NO = re.compile(
    r"(?:no|nope|nah|never|not|not (?:at all|a chance|\w+)|(?:certainly|definitely) not"
    r"|no (?:need|chance|way|such luck|luck)"
    rf"|(?:{_WHO}) (?:{_VERB}|ca|wo){_NOT}(?: (?:so|be|the case|correct|right|possible))?"
    rf"|(?:{_WHO})'(?:s|re) not(?: (?:so|right|quite right))?)(?:{_END}| but\b| actually)|no (?:{_WHO})\b"
)
_YES = re.compile(
    r"(?:yes|yeah|yep|yup)\b|(?:indeed|absolutely|certainly|sure(?: thing)?|of course"
    r"|correct|right|exactly|definitely"
    rf"|you bet|that(?:'s| is) (?:right|correct|so)|(?:{_WHO}) (?:(?:certainly|sure|really|surely) )?"
    rf"(?:{_VERB})(?: (?:indeed|be))?){_END}"
)


def asks(utterance: str) -> bool:
    return bool(_QUESTION.search(utterance))


def asks_yes_or_no(utterance: str) -> bool:
    return bool(_POLAR.search(utterance))


def asks_openly(utterance: str) -> bool:
    """Whether it asks for anything at all about what is under discussion, as "What is it like?" does."""
    return bool(_OPEN.search(utterance))


def commitment(reply: str) -> str | None:
    """Which of yes, no and unknown the reply opens with, if any."""
    text = reply.lower().replace("’", "'").strip()
    opening = _FILLER.sub("", text.removeprefix("oh no"))
    if _YES.match(opening):
        return "yes"
    if not opening.startswith(("no, ", "no. ", "no! ")) and _UNKNOWN.search(" ".join(text.split()[:20])):
        return "unknown"
    return "no" if _NO.match(opening) else None
