"""From blocks to passages: an answer with its question, an item with its lead-in, and each with its place."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from pipeline.knowledge.documents.blocks import (
    BULLET,
    FIELD,
    HEADING,
    ITEM,
    LOWEST,
    PARAGRAPH,
    TABLE,
    Block,
    is_question,
    is_title,
)  # fmt: skip
from pipeline.knowledge.documents.tables import LONGEST_PASSAGE, RECORD, records, spelt_out
from pipeline.knowledge.findings import Passage
from pipeline.text.sentences import sentences
from pipeline.text.words import FUNCTION_WORDS, ends_sentence

TOPIC = "Topic: "  # the field that a heading becomes
_LINE = "line"  # a kind of block: a paragraph's line after its first
_Q_OR_A = re.compile(r"(?:(Q|Question)|A|Answer) ?\d{0,3}(?::|(?<=Q)\.|(?<=\d)\.)\s+")
_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\ufeff"))
_WHERE = re.compile(r"^(?:page|row) \d+(?:, |$)")
_SHORT_ITEM = 6  # words


def passages(blocks: Iterable[Block]) -> tuple[Passage, ...]:
    lines = _with_titles([line for block in blocks for line in _lines(block)])
    labels = Counter(field[1] for line in lines if (field := FIELD.match(line.text)))
    found = []
    for headings, own in _sections(lines):
        topic = next((heading for heading in headings[::-1] if not is_question(heading)), "")
        pieces = list(_with_fields(list(_with_lists(own, topic)), topic, labels))
        shown = [heading for heading in headings if not is_question(heading)] or headings
        if asked := bool(headings) and is_question(headings[-1]):
            if any(piece.kind == RECORD for piece in pieces):
                shown = headings
            pieces.insert(0, Block(PARAGRAPH, headings[-1], where=own[0].where))
        for text, where in _with_answers(pieces, asked):
            place = ", ".join(filter(None, (where, " › ".join(shown[-2:]))))
            found.append(Passage(unicodedata.normalize("NFC", text), unicodedata.normalize("NFC", place)))
    answered = {passage.text.partition("? ")[0] + "?" for passage in found if not is_question(passage.text)}
    return tuple(passage for passage in dict.fromkeys(found) if passage.text not in answered)


def heading_of(place: str) -> str:
    """A place without its page or row."""
    return _WHERE.sub("", place)


def _lines(block: Block) -> Iterator[Block]:
    if block.kind == TABLE:
        for part in spelt_out(block):
            yield from [part] if part.kind == RECORD else _lines(part)
        return
    for i, text in enumerate(_unwrapped(block.text.translate(_INVISIBLE))):
        line = replace(block, text=text) if i == 0 else Block(_LINE, text, where=block.where)
        if bullet := BULLET.match(text):
            line = replace(line, text=text[bullet.end() :], kind=HEADING if line.kind == HEADING else ITEM)
        if mark := _Q_OR_A.match(line.text):
            text = line.text[mark.end() :]
            line = replace(line, text=text.rstrip(".") + "?" if mark[1] and "?" not in text else text)
        if re.search(r"\w", line.text):
            yield replace(line, text=line.text.replace("? A: ", "? "))


def _unwrapped(text: str) -> list[str]:
    """Joins a line to the next where that goes on with its sentence."""
    lines = [" ".join(line.split()) for line in text.splitlines() if line.strip()]
    open_ends = [
        not (ends_sentence(a.split()[-1]) or a.endswith(":") or FIELD.match(b) or BULLET.match(b))
        for a, b in pairwise(lines)
    ]
    wrapped = any(is_open and b[0].islower() for is_open, b in zip(open_ends, lines[1:], strict=True))
    joined = lines[:1]
    for is_open, (before, line) in zip(open_ends, pairwise(lines), strict=True):
        full = len(before) >= 55 and (wrapped or not line[0].isalpha())
        unfinished = before.endswith(",") or (before.split()[-1] in FUNCTION_WORDS and not is_title(before))
        if is_open and (full or unfinished or (line[0].islower() and len(before.split()) > 2)):
            joined[-1] += " " + line
        else:
            joined.append(line)
    return joined


def _with_titles(lines: list[Block]) -> list[Block]:
    """A short line before a question or a table is its heading; a bold one after a question answers it."""
    for i, line in enumerate(lines):
        before, after = lines[max(i - 1, 0) : i], lines[i + 1 : i + 2]
        answers = bool(before) and is_question(before[0].text)
        if line.kind == HEADING:
            if line.level == LOWEST and answers and not is_question(line.text):
                lines[i] = replace(line, kind=PARAGRAPH)
        elif line.kind in (PARAGRAPH, _LINE) and after and not answers and not is_question(line.text):
            opens = "?" in after[0].text or after[0].kind == RECORD
            opens |= line.kind == PARAGRAPH and after[0].kind != HEADING and _says_more(after[0].text)
            if (opens and _is_name(line.text)) or (line.text.endswith(":") and after[0].kind == RECORD):
                lines[i] = replace(line, kind=HEADING, text=line.text.rstrip(":"), level=LOWEST + 1)
    return lines


def _is_name(text: str) -> bool:
    """Such as "Opening hours" or "Terms and Conditions", but not "Pets are welcome"."""
    named = [word for word in text.split() if word not in ("and", "&", "of", "the", "for", "your")]
    brief = len(named) <= 2 or (len(named) <= 5 and all(word[0].isupper() for word in named))
    return brief and is_title(text) and not re.search(r"(?i)\d|\b(yes|no|not|is|are)\b", text)


def _says_more(text: str) -> bool:
    return ends_sentence(text.split()[-1]) or bool(FIELD.match(text))


def _sections(lines: Sequence[Block]) -> Iterator[tuple[list[str], list[Block]]]:
    """Each run of lines, under its headings. A heading with nothing under it is a line, so that it stays."""
    levels = [line.level for line in lines if line.kind == HEADING]
    title = levels[0] if levels and all(level > levels[0] for level in levels[1:]) else None
    above: list[Block] = []
    own: list[Block] = []
    for i, line in enumerate(lines):
        after = lines[i + 1 : i + 2]
        if line.kind != HEADING:
            own.append(line)
        if own and (line.kind == HEADING or not after):
            named = above[1:] if above[1:] and above[0].level == title else above  # the title says little
            yield [heading.text for heading in named], own
            own = []
        if line.kind == HEADING:
            above = [heading for heading in above if heading.level < line.level]
            if not after or (after[0].kind == HEADING and after[0].level <= line.level):
                yield [heading.text for heading in above], [replace(line, kind=PARAGRAPH)]
            else:
                above.append(line)


def _with_lists(lines: Sequence[Block], topic: str) -> Iterator[Block]:
    """Short items are read as one sentence, and long ones each after the words that lead up to them."""
    i = 0
    while i < len(lines):
        line = lines[i]
        leads = line.text.endswith(":") or (line.kind == ITEM and not is_question(line.text))
        end = i + 1
        while (
            end < len(lines)
            and lines[end].kind == ITEM
            and (line.kind != ITEM or lines[end].level > line.level)
        ):
            end += 1
        if leads and end > i + 1:
            *earlier, lead = sentences([line.text]) or [line.text]
            yield from (replace(line, text=text) for text in earlier)
            yield from _listed(lead.rstrip(":."), list(_with_lists(lines[i + 1 : end], "")))
            i = end
        elif line.text.endswith(":") and lines[i + 1 :] and not FIELD.match(lines[i + 1].text):
            yield replace(line, text=f"{line.text} {lines[i + 1].text}")
            i += 2
        else:
            while end < len(lines) and lines[end].kind == ITEM:
                end += 1
            run = lines[i:end] if line.kind == ITEM else []
            if run[1:] and all(_is_short(item) and item.level == line.level for item in run):
                asked = i > 0 and is_question(lines[i - 1].text)
                yield from _listed("" if asked else topic, run) if asked or topic else run
                i = end
            else:
                yield line
                i += 1


def _is_short(item: Block) -> bool:
    return len(item.text.split()) <= _SHORT_ITEM and is_title(item.text.rstrip(",")) and "?" not in item.text


def _listed(lead: str, items: Sequence[Block]) -> Iterator[Block]:
    lead += ": " * bool(lead)
    if all(map(_is_short, items)):
        for texts in _parts([item.text.rstrip(",;") for item in items], lead):
            yield Block(_LINE, f"{lead}{', '.join(texts)}.", where=items[0].where)
    else:
        yield from (replace(item, kind=_LINE, text=lead + item.text) for item in items)


def _with_fields(lines: Sequence[Block], topic: str, labels: Counter[str]) -> Iterator[Block]:
    """Where several things have the same fields, each thing's are read together, after its heading."""
    for are_fields, run in groupby(lines, lambda line: line.kind != RECORD and bool(FIELD.match(line.text))):
        own = list(run)
        names = [line.text.partition(":")[0] for line in own]
        if not are_fields or len(set(names)) < 2 or all(labels[name] < 2 for name in names):
            yield from own
            continue
        starts = [i for i, name in enumerate(names) if name == names[0]]
        for start, end in pairwise([*starts, len(own)]):
            named = [TOPIC + topic] if topic else []
            yield from records([*named, *(line.text for line in own[start:end])], own[start].where)


def _with_answers(lines: Sequence[Block], under_question: bool) -> Iterator[tuple[str, str]]:
    """Texts and their pages. An answer runs to the next question; the last, to the end of its paragraph."""
    pieces = [
        replace(line, text=text, kind=_LINE if i else line.kind)
        for line in lines
        for i, text in enumerate([line.text] if line.kind == RECORD else _sentences(line.text))
    ]
    asking = [i for i, piece in enumerate(pieces) if piece.kind != RECORD and is_question(piece.text)]
    yield from ((piece.text, piece.where) for piece in pieces[: asking[0] if asking else None])
    for start, end in pairwise([*asking, len(pieces)]):
        question, stop = pieces[start], start + 1
        to_the_end = end < len(pieces) or under_question
        while stop < end and pieces[stop].kind != RECORD:
            if stop > start + 1 and pieces[stop].kind == PARAGRAPH and not to_the_end:
                break
            stop += 1
        if stop > start + 1 or stop == end:
            for texts in _parts([piece.text for piece in pieces[start + 1 : stop]], question.text):
                yield " ".join([question.text, *texts]), question.where
        yield from ((piece.text, piece.where) for piece in pieces[stop:end])


def _sentences(text: str) -> list[str]:
    if is_question(text) and len(text.split()) <= 30 and not re.search(r"\? .*[.!] ", text):
        return [text]  # "I have moved. What do I do?" is one question
    return [sentence for part in re.split(r"(?<=\?) ", text) for sentence in sentences([part])]


def _parts(texts: Sequence[str], lead: str) -> Iterator[list[str]]:
    """Runs of the texts that, after `lead`, are short enough for one passage."""
    part: list[str] = []
    for text in texts:
        if len(" ".join(part).split()) > 3 and len(" ".join([lead, *part, text]).split()) > LONGEST_PASSAGE:
            yield part
            part = []
        part.append(text)
    yield part
