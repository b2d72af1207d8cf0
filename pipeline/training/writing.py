"""The dialogue ranker's training contexts for writing: sampled replies to turns the generator never saw."""

import hashlib
import json
import random
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import combinations

import torch

from pipeline.decoding.replies import DEFAULT_STYLES, Controls, Request
from pipeline.generator import checkpoints
from pipeline.generator.models import Models
from pipeline.maxent import Context, Derivation
from pipeline.ranking.writing import faults
from pipeline.ranking.writing.features import (
    Written,
    candidate_features,
    claims,
    expectations,
    kind_of_request,
    sureness,
)
from pipeline.text.measures import copied, f1, keeps_a_fact, opening
from pipeline.text.words import similarity, unsupported, vocabulary
from pipeline.training import loop, sheets
from pipeline.training.bulk import finished_attempts
from pipeline.training.corpora import Corpora
from pipeline.turns import CONTEXT, DEFAULT_STRUCTURE, PLAIN, Segment, Turn

FLUENCY_MODEL = "distilbert/distilgpt2"


@dataclass(frozen=True)
class Pool:
    """The candidates for one turn and style. `turn` has the selected knowledge and the reference response."""

    turn: Turn
    style: str
    structure: str
    candidates: tuple[Written, ...]
    fluency: tuple[float, ...]  # each one's mean log-probability under a small GPT-2


def quality(pool: Pool, index: int, expected_f1: float) -> float:
    """The blend by which a candidate is best. Its weights were set by reading and scoring dev replies."""
    candidate, turn = pool.candidates[index], pool.turn
    text, sources = candidate.text, turn.knowledge + turn.context
    unfinished = faults.is_unfinished(text, turn.knowledge)
    errors = len(unsupported(text, sources)) + faults.altered_amounts(text, sources) + unfinished
    heard = vocabulary(sources)
    terms = [  # a value, and its weight for a short fact, for a long one or chat, and in a styled reply
        (f1(text, turn.response), 1, 1, 0.3),
        (expected_f1, 0, 2, 0),  # steadier than the F1 against one person's response
        (sureness(candidate.style_confidence or 0), 0, 0, 1),
        (keeps_a_fact(text, turn), 0.03, 0.03, 0.6),
        (similarity(" ".join(turn.knowledge[:1]), vocabulary([text])), 0.15, 0, 0),
        (pool.fluency[index], 0.01, 0.01, 0.03),
        (errors + 0.5 * claims(candidate, heard), -0.1, -0.1, -0.4),
        (faults.splices(text, turn.knowledge) + faults.repeats(text, turn.knowledge), -0.06, -0.06, -0.12),
        (faults.misfits(text, turn) + faults.added_articles(text, turn.knowledge), -0.09, -0.09, -0.2),
        (copied(text, turn.knowledge), 0, -0.34, 0),
        (faults.recited(text, turn.knowledge), 0, -0.47, -0.05),
        (faults.misses_the_point(text, turn), -0.04, -0.04, -0.3),
        (len(vocabulary([text]) - heard), -0.02, 0, 0),
        (len(vocabulary(candidate.pieces(PLAIN)) - heard), -0.003, -0.003, -0.06),
        (len(candidate.pieces(CONTEXT)), 0, 0, -0.2),
        (len(candidate.segments) > 1, 0, 0, 0.05),
        (sum(opening(other.text) == opening(text) for other in pool.candidates) > 1, 0, 0, -0.06),
    ]
    column = {"short fact": 1, "long fact": 2, "chat": 2, "styled": 3}[kind_of_request(pool.candidates, turn)]
    return sum(term[0] * term[column] for term in terms)


def writing_contexts(pool: Pool) -> list[Context]:
    """All the candidates, and then pairs of them: one winner alone says little where F1 is so noisy."""
    features = candidate_features(pool.candidates, pool.turn)
    expected = expectations(pool.candidates, pool.turn)
    derivations = [Derivation(own, quality(pool, i, expected[i])) for i, own in features.items()]
    return [Context(derivations), *map(Context, combinations(derivations, 2))]


def writing_pools(corpora: Corpora, models: Models) -> list[Pool]:
    """The dev turns of Wizard and CMU_DoG, and new practice sheets."""
    rng = random.Random(f"writing {corpora.seed}")
    dev = corpora.turns("wizard/dev")
    facts = [sheets.sheet(rng, unusual=n % 3 == 0).fact for n in range(40)]
    practice = [Turn(fact.turn.context, fact.turn.knowledge, fact.clause) for fact in facts]
    styled = [*rng.sample([turn for turn in dev if turn.knowledge], 90), *practice]
    films = rng.sample(corpora.turns("cmu_dog/dev"), 200)
    return [
        *pools(corpora, models, [*dev, *practice], (PLAIN,), DEFAULT_STRUCTURE),
        *pools(corpora, models, styled, DEFAULT_STYLES[1:], DEFAULT_STRUCTURE),
        *pools(corpora, models, [*films, *practice], (PLAIN,), "casual"),
    ]


def pools(
    corpora: Corpora, models: Models, turns: Sequence[Turn], styles: tuple[str, ...], structure: str
) -> list[Pool]:
    """Cached for as long as the turns and the weights stay the same."""
    used = [
        checkpoints.find("structure", structure),
        *(checkpoints.find("style", s) for s in styles if s != PLAIN),
    ]
    key = hashlib.sha1(
        repr(turns).encode() + b"".join((c.folder / checkpoints.WEIGHTS).read_bytes() for c in used)
    )
    path = corpora.cache / f"candidates-{key.hexdigest()[:16]}.json"
    if not path.exists():
        fluency, made = Fluency(), []
        requests = [Request(turn, styles, Controls(structure=structure)) for turn in turns]
        for number, (turn, attempt) in enumerate(
            zip(turns, finished_attempts(models, requests), strict=True), 1
        ):
            read = Turn(turn.context, attempt.read.knowledge, turn.response, turn.id)
            for style, writers in zip(styles, attempt.writers, strict=True):
                written = tuple(attempt.written(writers))
                made.append(Pool(read, style, structure, written, fluency([w.text for w in written])))
            corpora.progress("Writing candidates", number, len(turns))
        path.write_text(json.dumps([asdict(pool) for pool in made]))
    return [_pool(**row) for row in json.loads(path.read_bytes())]


def _pool(turn: dict, style: str, structure: str, candidates: list[dict], fluency: list[float]) -> Pool:
    written = [
        Written(
            c["text"],
            tuple(Segment(**s) for s in c["segments"]),
            tuple(c["log_probabilities"]),
            c["style_confidence"],
        )
        for c in candidates
    ]
    read = Turn(tuple(turn["context"]), tuple(turn["knowledge"]), turn["response"], turn["id"])
    return Pool(read, style, structure, tuple(written), tuple(fluency))


class Fluency:
    """A small language model's mean log-probability of each text's tokens. Serving never loads it."""

    def __init__(self) -> None:
        from transformers import AutoModelForCausalLM, AutoTokenizer

        self._tokenizer = AutoTokenizer.from_pretrained(FLUENCY_MODEL, pad_token="<|endoftext|>")
        self._model = AutoModelForCausalLM.from_pretrained(FLUENCY_MODEL, use_safetensors=True).eval()
        if loop.has_bfloat16():
            self._model.bfloat16()

    @torch.inference_mode()
    def __call__(self, texts: Sequence[str]) -> tuple[float, ...]:
        batch = self._tokenizer([f"<|endoftext|>{text}" for text in texts], padding=True, return_tensors="pt")
        real = batch.attention_mask[:, 1:].bool()
        states = self._model.transformer(**batch).last_hidden_state[:, :-1][real]
        losses = torch.nn.functional.cross_entropy(
            self._model.lm_head(states).float(), batch.input_ids[:, 1:][real], reduction="none"
        )
        return tuple(-float(own.mean()) for own in losses.split(real.sum(1).tolist()))
