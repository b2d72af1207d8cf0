"""The judges of "on style". They only ever evaluate: nothing that labels or ranks may import them."""

import json
import random
from collections.abc import Callable, Sequence
from pathlib import Path

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from pipeline.generator import checkpoints
from pipeline.generator.adapters import Delta, WithDelta
from pipeline.generator.tokens import PAD
from pipeline.maxent import Context, Derivation, Ranker, train
from pipeline.pretrained.hub import ROBERTA
from pipeline.store.paths import SHIPPED
from pipeline.text.measures import ngrams
from pipeline.text.words import words
from pipeline.training import loop
from pipeline.training.corpora import Corpora
from pipeline.training.recipes import TOPICAL

SENTIMENTS = ("negative", "positive")
TUNED_LAYERS = 8  # the top ones, of 12
SURPRISE = Path("judges/surprise/weights.json.gz")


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


def _phrases(text: str) -> dict[str, float]:
    return {" ".join(gram): 1.0 for n in (1, 2, 3) for gram in ngrams(words(text), n)} | {"(bias)": 1.0}


class Judges:
    """Says of each text whether it is in a style, for the styles that have a judge."""

    def __init__(self) -> None:
        self._sentiment: SentimentJudge | None = None

    def of(self, style: str) -> Callable[[Sequence[str]], list[bool]] | None:
        if style == "surprised":
            ranker = Ranker.load(SHIPPED / SURPRISE)
            return lambda texts: [ranker.score(_phrases(text)) > 0 for text in texts]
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

    resume = corpora.cache / f"resume-judge-{corpora.seed}.safetensors"
    loop.optimise(judge.tuned, loss_at, len(batches), 8e-4, corpora.seed, on_step, resume)
    scores = {"accuracy": accuracy("dev")}
    card = {"training_data": ["SST-2 (Socher et al., 2013)"], "command": command, "seed": corpora.seed}
    card |= {"dev_scores": scores, "test_scores": {"accuracy": accuracy("test")}}
    checkpoints.write(out, "judge", "sentiment", judge.tuned, card, ROBERTA)
    resume.unlink(missing_ok=True)
    return scores


def train_surprise_judge(corpora: Corpora, out: Path, command: str) -> dict[str, float]:
    """Logistic regression on word n-grams: speakers' "Surprised" against as many turns with other emotions.

    The turns that the style was trained on are left out.
    """
    rng, seen = random.Random(corpora.seed), {example.turn.id for example in corpora.surprised()}
    turns = [turn for turn in corpora.turns("topical_chat/train") if turn.id not in seen]
    surprised = [turn.response for turn in turns if turn.extra.get("emotion") == "Surprised"]
    others = rng.sample([t.response for t in turns if t.extra.get("emotion") != "Surprised"], len(surprised))
    rows = [(text, True) for text in surprised] + [(text, False) for text in others]
    rng.shuffle(rows)
    dev, training = rows[: len(rows) // 10], rows[len(rows) // 10 :]
    contexts = [Context([Derivation(_phrases(text), label), Derivation({}, 0.5)]) for text, label in training]
    fitted = train(contexts, variance=0.03, min_contexts=5, tolerance=1e-7)
    ranker = Ranker({phrase: round(weight, 3) for phrase, weight in fitted.weights.items()})
    right = sum((ranker.score(_phrases(text)) > 0) == label for text, label in dev)
    scores = {"turns": len(dev), "accuracy": round(100 * right / len(dev), 1)}
    (out / SURPRISE).parent.mkdir(parents=True, exist_ok=True)
    ranker.save(out / SURPRISE)
    card = {"format_version": checkpoints.FORMAT_VERSION, "kind": "judge", "training_data": [TOPICAL]}
    card |= {"command": command, "seed": corpora.seed, "dev_scores": scores}
    (out / SURPRISE).with_name(checkpoints.CARD).write_text(json.dumps(card, indent=2) + "\n")
    return scores
