"""Tiny random generators with the real tokenizers, for the tests of the maths."""

from functools import cache

import torch
import transformers

from pipeline.generator import bart, t5
from pipeline.generator.families import BART, FLAN
from pipeline.generator.model import Generator, Structure, Style


@cache
def tokens(family=FLAN):
    return family.tokens()


def published(seed=0, family=FLAN):
    torch.manual_seed(seed)
    if family is BART:
        sizes = {"layers": 2, "attention_heads": 2, "ffn_dim": 32}
        sizes = {f"{stack}_{name}": size for stack in ("encoder", "decoder") for name, size in sizes.items()}
        config = transformers.BartConfig(d_model=16, max_position_embeddings=600, init_std=0.4, **sizes)
        return transformers.BartModel(config).eval()
    config = transformers.T5Config(
        d_model=16, d_kv=8, d_ff=32, num_layers=2, num_heads=2, feed_forward_proj="gated-gelu"
    )
    model = transformers.T5ForConditionalGeneration(config).eval()
    model.lm_head.weight = torch.nn.Parameter(0.4 * torch.randn_like(model.lm_head.weight))
    return model


def base(seed=0, family=FLAN):
    original = published(seed, family)
    made = (bart if family is BART else t5).from_published(original.config.to_dict(), original.state_dict())
    made.ranks, made.adapter_size = dict.fromkeys(made.ranks, 2), 4
    return made


def generator(styles=("positive", "negative"), seed=0, additions=True, family=FLAN):
    """With `additions`, the deltas, adapters and voices are random too; without, they start at zero."""
    frozen = base(seed, family)
    structure, made = Structure(frozen), {name: Style(frozen) for name in styles}
    structure.words[:300] = True
    if additions:
        for part in (structure, *made.values()):
            for name, weight in part.named_parameters():
                if {"up", "voice"} & set(name.split(".")):
                    torch.nn.init.normal_(weight, std=0.3)
    return Generator(structure.applied_to(frozen), structure, made).eval()
