"""What a reply may not write. These rules rule tokens out, and never supply a word."""

import re
from collections.abc import Sequence
from itertools import pairwise

from torch import Tensor

from pipeline.decoding.plans import Steering
from pipeline.generator.model import Generator
from pipeline.generator.tokens import Source, Tokens
from pipeline.text.words import WORD

REPEAT = 5  # no run of this many tokens is written twice
_COARSE = re.compile(
    r"(?i)\b(?:fuck|shit|bitch|cunt|slut|whore|bastard|nigg|fag|retard|idiot|moron|stupid|twat|piss|wank)\w*$"
)


def copyable(tokens: Tokens, source: Source) -> list[int]:
    """The source's tokens, with those of its words when they stand alone or change case."""
    words = WORD.findall(tokens.text(source.ids))
    spellings = [spelling for word in words for spelling in (word, word.lower(), word.capitalize())]
    return [*source.ids, *tokens.ids(" ".join(spellings))]


def shortlist(generator: Generator, tokens: Tokens, source: Source, steering: Steering) -> Tensor:
    """[vocabulary], true for what a reply may draw on. A digit can only come from its source."""
    allowed = generator.structure.words.cpu().clone()
    for name in steering.styles(generator.module_names[2:]):
        allowed |= generator.styles[generator.module_names.index(name) - 2].words.cpu()
    allowed &= ~tokens.has_digit
    allowed[copyable(tokens, source)] = True
    allowed &= ~tokens.is_control
    allowed[
        [tokens.eos, *(token for text, _ in steering.kept or () for token in tokens.ids(text.strip()))]
    ] = True
    return allowed


def may_follow(tokens: Tokens, source: Source, written: Sequence[int], token: int) -> bool:
    """No phrase comes twice, and no coarse word unless it is quoted.

    In a model that slips, no word stutters or grows a tail ("Theotten").
    """
    coarse = _COARSE.search(tokens.text([*written[-4:], token]))
    if coarse and coarse[0].lower() not in tokens.text(source.ids).lower():
        return False
    if token not in tokens.inside_word:
        run, starts = [*written[1 - REPEAT :], token], range(len(written) - REPEAT + 1)
        return token not in written or not any(written[i : i + REPEAT] == run for i in starts)
    stuck = tokens.slips and written and (written[-1] in tokens.function_words or token in written[-2:])
    return not stuck or (written[-1], token) in pairwise(source.ids)
