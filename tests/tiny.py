"""A tiny random generator with BART's real tokenizer, for the tests of the maths."""

from functools import cache

import torch
from transformers import BartConfig, BartModel

from pipeline.generator.bart import from_published
from pipeline.generator.model import Generator, Structure, Style
from pipeline.generator.tokens import Tokens
from pipeline.pretrained.hub import BART


@cache
def tokens():
    return Tokens(BART.folder())


def published(seed=0):
    torch.manual_seed(seed)
    sizes = {f"{stack}_{name}": size for stack in ("encoder", "decoder") for name, size in SIZES.items()}
    return BartModel(BartConfig(d_model=16, max_position_embeddings=600, init_std=0.4, **sizes)).eval()


SIZES = {"layers": 2, "attention_heads": 2, "ffn_dim": 32}


def generator(styles=("positive", "negative"), seed=0, additions=True):
    """With `additions`, the deltas and adapters are random too; without, they are at their start, zero."""
    original = published(seed)
    bart = from_published(original.config.to_dict(), original.state_dict())
    structure = Structure(bart.shape, rank=2)
    made = {name: Style(bart.shape, size=4) for name in styles}
    structure.words[:300] = True
    if additions:
        for part in (structure, *made.values()):
            for name, weight in part.named_parameters():
                if "up" in name.split("."):
                    torch.nn.init.normal_(weight, std=0.3)
    return Generator(structure.applied_to(bart), structure, made).eval()
