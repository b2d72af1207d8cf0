"""Practice fact sheets: invented products, films, places and services, with a question and its answer."""

import random
import re
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from pipeline.training.examples import Example, capitalised
from pipeline.turns import CONTEXT, PLAIN, Turn

MATERIAL = Path(__file__).with_name("material")
_KINDS = ("film", "film", "product", "product", "place", "service", "service", "other", "other")
_SYLLABLES = "al bra cor del en fa gan hal is jo ka lum mar nor ol pen ri sol tam ver win ton by ex o ia"


@dataclass(frozen=True)
class Fact:
    """A turn, what its knowledge states as a clause that can stand mid-sentence, and what that is about."""

    turn: Turn
    clause: str
    topic: str | None


@dataclass(frozen=True)
class Sheet:
    """`fact.turn` holds the lines that a selector should keep, best first; `lines` holds them all."""

    fact: Fact
    lines: tuple[str, ...]


@dataclass(frozen=True)
class _Entry:
    line: str  # "Price: $5"
    says: str  # "costs $5"; or a whole clause, where the thing is not its subject
    of_thing: bool
    question: str

    def clause(self, subject: str) -> str:
        return f"{subject} {self.says}" if self.of_thing else self.says


@cache
def _material() -> dict[str, Any]:
    return tomllib.loads((MATERIAL / "sheets.toml").read_text(encoding="utf-8"))


def _filled(pattern: str, rng: random.Random) -> str:
    coined = re.sub("NAME", lambda _: "".join(rng.sample(_SYLLABLES.split(), 2)).capitalize(), pattern)
    return re.sub(r"<(\d+)-(\d+)>", lambda span: str(rng.randint(int(span[1]), int(span[2]))), coined)


def _entry(field: dict[str, Any], rng: random.Random) -> _Entry:
    label, value = rng.choice(field["labels"]), _filled(rng.choice(field["values"]), rng)
    line = f"{label}: {value}"
    if "asks" in field:
        question = rng.choice(field["asks"]).format(label.lower())
        if field.get("counted"):
            return _Entry(line, f"has {value} {label.lower()}", True, question)
        return _Entry(line, f"the {label.lower()} {field.get('link', 'is')} {value}", False, question)
    if "says" not in field:
        question = rng.choice(
            ["What is the {}?", "What's the {} of @?", "Do you know the {}?", "And the {}?"]
        )
        return _Entry(line, f"the {label.lower()} is {value}", False, question.format(label.lower()))
    stated = re.findall(field.get("pick", ".+"), value)[0]
    return _Entry(line, rng.choice(field["says"]).format(stated), True, rng.choice(field["questions"]))


def sheet(rng: random.Random, unusual: bool = False) -> Sheet:
    """An `unusual` one has labels that only copying can get right."""
    kind = _material()["unusual" if unusual else rng.choice(_KINDS)]
    name = _filled(rng.choice(kind["names"]), rng)
    as_fields = rng.random() < 0.6 or unusual
    fields = rng.sample([f for f in kind["fields"] if as_fields or not f.get("sheet_only")], 5)
    fields = [fields[0], *(f for f in fields[1:] if not set(f["labels"]) & set(fields[0]["labels"]))]
    asked, *others = (_entry(field, rng) for field in fields)
    general = rng.random() < 0.15
    question = (rng.choice(_material()["general_questions"]) if general else asked.question).replace(
        "@", name
    )

    subject = name
    if as_fields:
        title = f"{rng.choice(kind['titles'])}: {name.removeprefix('the ')}"
        kept = [
            asked.line,
            *([others[0].line] if rng.random() < 0.3 else []),
            *([title] * (rng.random() < 0.85)),
        ]
        lines = [title, *(entry.line for entry in rng.sample([asked, *others], len(fields)))]
        clause = asked.clause(name if title in kept or name in question else "it")
    else:
        subject = rng.choice(
            [name, name, *kind["nouns"][:1], *rng.sample(kind["nouns"], len(kind["nouns"]))[:1]]
        )
        clause = asked.clause(subject)
        kept = [capitalised(clause) + "."]
        if asked.of_thing and rng.random() < 0.5:  # two facts in one sentence, either of which is asked for
            both = " and ".join(entry.says for entry in rng.sample([asked, others.pop()], 2))
            kept = [capitalised(f"{subject} {both}.")]
            clause = f"{subject} {both}" if general or rng.random() < 0.5 else clause
        rest = [capitalised(entry.clause("it")) + "." for entry in others]
        lines = [*kept, *rest]
        kept += rest[: rng.random() < 0.3]
    named = subject == name and name.removeprefix("the ") in " ".join([*kept, question])
    return Sheet(Fact(Turn((question,), tuple(kept)), clause, name if named else None), tuple(lines))


def plain_answer(fact: Fact, rng: random.Random) -> Example:
    pieces = [(capitalised(fact.clause) + ".", PLAIN)]
    if (draw := rng.random()) < 0.3:
        pieces.insert(0, (rng.choice(_material()["openers"]), CONTEXT))
    elif draw < 0.6:
        pieces.append((rng.choice(_material()["closers"]), CONTEXT))
    return Example.joined(fact.turn, pieces)
