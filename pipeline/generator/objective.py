"""The evidence lower bound (equation 7) and weak supervision (equation 9)."""

from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor

from pipeline.generator.base import Memory
from pipeline.generator.latents import carry, openings
from pipeline.generator.model import (
    NEVER,
    Encoded,
    Forced,
    Generator,
    Requested,
    only_context_without_knowledge,
)

POSTERIOR_WEIGHT = 3.0  # of the posterior's own supervision, without which it collapses on so little data


@dataclass(frozen=True)
class Batch:
    encoded: Encoded
    source_tokens: Tensor  # flat
    reply: Tensor  # [B, T]
    real: Tensor  # [B, T], false on padding
    may_end: Tensor  # [B, T], true where the next token opens a word, so a boundary may fall
    boundaries: Tensor  # [B, T]
    modules: Tensor  # [B, T]
    memory: Memory | None = None  # where several batches share their sources' projections


@dataclass(frozen=True)
class Terms:
    """Each row's terms, [B], in nats. The ELBO is `likelihood - module_kl - boundary_kl`."""

    likelihood: Tensor
    module_kl: Tensor
    boundary_kl: Tensor
    prior_supervision: Tensor  # L_m + L_z
    posterior_supervision: Tensor

    @property
    def elbo(self) -> Tensor:
        return self.likelihood - self.module_kl - self.boundary_kl


def token_log_probabilities(
    generator: Generator, forced: Forced, batch: Batch, words: Tensor | None
) -> Tensor:
    """[B, T]: log p(r_t | r_<t, z_t), over `words` and the batch's own tokens, or with None over all."""
    output, targets = generator.base.output.weight, batch.reply[batch.real]
    if words is not None:
        listed = words.index_fill(0, torch.cat([batch.source_tokens, targets]), True)
        output, targets = output[listed], (listed.cumsum(0) - 1)[targets]
    losses = F.cross_entropy(F.linear(forced.states[batch.real], output).float(), targets, reduction="none")
    return losses.new_zeros(batch.reply.shape).masked_scatter(batch.real, -losses)


def kl(posterior_logits: Tensor, prior_logits: Tensor) -> Tensor:
    log_q, log_p = posterior_logits.log_softmax(-1), prior_logits.log_softmax(-1)
    return (log_q.exp() * (log_q - log_p)).sum(-1)


def both_ways(logit: Tensor) -> Tensor:
    """A Bernoulli logit as the two logits of (no, yes)."""
    return torch.stack([torch.zeros_like(logit), logit], -1)


def terms(
    generator: Generator, batch: Batch, sampled: Tensor, temperature: float, requested: Requested = None,
    words: Tensor | None = None,
) -> Terms:  # fmt: skip
    """One decoder pass: `sampled` rows draw M and Z from the posterior, and the rest use the labels.

    The ELBO's terms hold for the sampled rows, and the prior's supervision for the others.
    """
    q_boundary, q_module = generator.posterior(batch.reply, batch.real.sum(1))
    q_boundary = both_ways(q_boundary.masked_fill(~batch.may_end, NEVER))
    q_module = q_any_style = only_context_without_knowledge(q_module, batch.encoded)
    if requested is not None:  # it may draw only what the prior allows, but learns to tell all styles apart
        others = generator.asked(requested, len(q_module))[:, None, 2:] == 0
        q_module = q_module.masked_fill(F.pad(others, (2, 0)), NEVER)

    boundaries, modules = batch.boundaries, F.one_hot(batch.modules, q_module.shape[-1]).float()
    if sampled.any():  # straight-through Gumbel-Softmax: one-hot going forward, smooth going back
        drawn = F.gumbel_softmax(q_boundary, temperature, hard=True)[..., 1]
        drawn_modules = carry(drawn, F.gumbel_softmax(q_module, temperature, hard=True))
        boundaries = torch.where(sampled[:, None], drawn, boundaries)
        modules = torch.where(sampled[:, None, None], drawn_modules, modules)
    forced = generator.force(batch.encoded, batch.reply, boundaries, modules, requested, batch.memory)
    p_boundary = both_ways(forced.boundary_logits)
    inner = F.pad(batch.real[:, 1:], (0, 1))  # no boundary is drawn after EOS

    def supervision(boundary_logits: Tensor, module_logits: Tensor, weights: Tensor) -> Tensor:
        boundary = F.cross_entropy(boundary_logits.mT, batch.boundaries.long(), reduction="none")
        module = F.cross_entropy(module_logits.mT, batch.modules, reduction="none")
        weights = weights * (module < -NEVER / 2)  # a plan's second style was never the prior's to choose
        return (boundary * (inner & (batch.may_end | (batch.boundaries == 0))) + module * weights).sum(1)

    opens = openings(batch.boundaries)
    return Terms(
        token_log_probabilities(generator, forced, batch, words).sum(1),
        (openings(boundaries) * kl(q_module, forced.module_logits) * batch.real).sum(1),
        (kl(q_boundary, p_boundary) * inner).sum(1),
        supervision(p_boundary, forced.module_logits, opens),
        # The posterior may open a segment anywhere, so it learns every token's module, mostly the first's.
        supervision(q_boundary, q_any_style, opens + 0.1 * batch.real),
    )


def losses(parts: Terms, sampled: Tensor) -> Tensor:
    """[B]: minus the ELBO on sampled rows, weak supervision on the others."""
    rows = torch.where(sampled, -parts.elbo, parts.prior_supervision - parts.likelihood)
    return rows + POSTERIOR_WEIGHT * parts.posterior_supervision
