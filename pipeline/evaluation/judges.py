"""The judges of "on style". They only ever evaluate: nothing that labels or ranks may import them."""

import random
import re
from collections.abc import Callable, Sequence
from pathlib import Path

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from pipeline.generator import checkpoints
from pipeline.generator.adapters import Delta, WithDelta
from pipeline.maxent import Context, Derivation, Ranker, train
from pipeline.pretrained.hub import ROBERTA
from pipeline.store import cache
from pipeline.store.cards import Card
from pipeline.store.paths import SHIPPED
from pipeline.text.measures import ngrams
from pipeline.text.words import words
from pipeline.training import answers, loop, questions
from pipeline.training.corpora import Corpora
from pipeline.training.recipes import ANSWERS
from pipeline.turns import PLAIN

SENTIMENTS = ("negative", "positive")
TUNED_LAYERS = 8  # the top ones, of 12
PAD = 1
MANNERS = ("surprised", "formal", "empathetic", "playful")
MANNER_JUDGE = Path("judges/manner/weights.json.gz")


class SentimentJudge:
    """RoBERTa-base with low-rank deltas and a new head."""

    def __init__(self) -> None:
        from transformers import RobertaForSequenceClassification
        from transformers.utils import logging

        logging.set_verbosity_error()  # that the head is new is no news
        logging.disable_progress_bar()
        folder = ROBERTA.folder()
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.model = RobertaForSequenceClassification.from_pretrained(folder).requires_grad_(False).eval()
        for layer in self.model.roberta.encoder.layer[-TUNED_LAYERS:]:
            for name in ("attention.self.query", "attention.self.value", "output.dense"):
                frozen = layer.get_submodule(name)
                layer.set_submodule(
                    name, WithDelta(frozen, Delta(frozen.in_features, frozen.out_features, 8))
                )
        self.model.classifier.requires_grad_(True)
        self.tuned = {name: weight for name, weight in self.model.named_parameters() if weight.requires_grad}
        loop.for_training(self.model)

    @classmethod
    def shipped(cls) -> "SentimentJudge":
        judge = cls()
        judge.model.load_state_dict(checkpoints.find("judge", "sentiment").weights(ROBERTA), strict=False)
        return judge

    def logits(self, texts: Sequence[str]) -> Tensor:
        rows = [torch.tensor(self.tokenizer.encode(text).ids[:256]) for text in texts]
        ids = pad_sequence(rows, True, PAD).to(loop.device())
        return self.model(ids, attention_mask=ids != PAD).logits.float()

    @torch.no_grad()
    def verdicts(self, texts: Sequence[str]) -> list[str]:
        order = sorted(range(len(texts)), key=lambda i: len(texts[i]))
        found: dict[int, int] = {}
        with loop.mixed_precision():
            for rows in (order[first : first + 32] for first in range(0, len(order), 32)):
                found.update(
                    zip(rows, self.logits([texts[i] for i in rows]).argmax(-1).tolist(), strict=True)
                )
        return [SENTIMENTS[found[i]] for i in range(len(texts))]


def _phrases(text: str, style: str) -> dict[str, float]:
    pieces = [*words(text), *re.findall("[!?']", text)]
    return {f"{style}: {' '.join(gram)}": 1.0 for n in (0, 1, 2) for gram in ngrams(pieces, n)}


def manner_of(judge: Ranker, text: str) -> str:
    """One of MANNERS, or plain."""
    return max((PLAIN, *MANNERS), key=lambda style: judge.score(_phrases(text, style)))


class Judges:
    """Says of each text whether it is in a style, for the styles that have a judge."""

    def __init__(self) -> None:
        self._sentiment: SentimentJudge | None = None

    def of(self, style: str) -> Callable[[Sequence[str]], list[bool]] | None:
        if style in MANNERS:
            ranker = Ranker.load(SHIPPED / MANNER_JUDGE)
            return lambda texts: [manner_of(ranker, text) == style for text in texts]
        if style not in SENTIMENTS:
            return None
        judge = self._sentiment = self._sentiment or SentimentJudge.shipped()
        return lambda texts: [verdict == style for verdict in judge.verdicts(texts)]


def train_sentiment_judge(corpora: Corpora, out: Path, command: str) -> dict[str, float]:
    def sentences(split: str) -> list[tuple[str, str]]:
        return [(turn.response, turn.extra["label"]) for turn in corpora.turns(f"sst2/{split}")]

    torch.manual_seed(corpora.seed)
    judge, rng = SentimentJudge(), random.Random(corpora.seed)
    rows = sorted(sentences("train"), key=lambda row: len(row[0]) + 20 * rng.random())
    batches = [rows[first : first + 16] for first in range(0, len(rows), 16)]
    rng.shuffle(batches)

    def loss_at(step: int) -> Tensor:
        logits = judge.logits([text for text, _ in batches[step]])
        labels = torch.tensor([SENTIMENTS.index(label) for _, label in batches[step]], device=logits.device)
        return nn.functional.cross_entropy(logits, labels)

    def on_step(step: int, loss: float) -> None:
        corpora.progress("Training", step, len(batches))

    def accuracy(split: str) -> float:
        texts, labels = zip(*sentences(split), strict=True)
        return round(100 * sum(map(str.__eq__, judge.verdicts(texts), labels)) / len(texts), 1)

    resume = cache.entry("resume", batches, corpora.seed)
    loop.optimise(judge.tuned, loss_at, len(batches), 8e-4, corpora.seed, on_step, resume)
    scores = {"accuracy": accuracy("dev")}
    card = {"training_data": ["SST-2 (Socher et al., 2013)"], "command": command, "seed": corpora.seed}
    card |= {"dev_scores": scores, "test_scores": {"accuracy": accuracy("test")}}
    checkpoints.write(out, "judge", "sentiment", judge.tuned, card, ROBERTA)
    resume.unlink(missing_ok=True)
    return scores


def train_manner_judge(corpora: Corpora, out: Path, command: str) -> dict[str, float]:
    """Tells plain replies and the four other styles apart by their words and word pairs.

    `answers` has surprise only in its training split, so the dev replies are a tenth of that.
    """
    styles, rng = (PLAIN, *MANNERS), random.Random(corpora.seed)
    written = questions.written(answers.turns("train"))
    rows = [row for style in styles for row in rng.sample([e for e in written if e.style == style], 1500)]
    contexts = [
        Context([Derivation(_phrases(row.turn.response, style), style == row.style) for style in styles])
        for number, row in enumerate(rows)
        if number % 10
    ]
    fitted = train(contexts, variance=1.0, min_contexts=3, tolerance=1e-6)
    judge = Ranker({name: round(weight, 2) for name, weight in fitted.weights.items() if abs(weight) > 0.03})
    right = [manner_of(judge, row.turn.response) == row.style for row in rows[::10]]
    scores = {"replies": len(right), "accuracy": round(100 * sum(right) / len(right), 1)}
    card = Card.of("judge", training_data=[ANSWERS], command=command, seed=corpora.seed, dev_scores=scores)
    card.write((out / MANNER_JUDGE).parent)
    judge.save(out / MANNER_JUDGE)
    return scores
