"""The optimisation loop: seeded, in the fastest precision at hand, and resumable after a kill."""

import time
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from pathlib import Path

import torch
from safetensors.torch import load_file, save
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel

from pipeline.store.files import write_whole

SAVE_EVERY = 45  # seconds


def device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def has_bfloat16() -> bool:
    if torch.cuda.is_available():
        return torch.cuda.is_bf16_supported()
    capabilities = torch.cpu.get_capabilities()
    return bool(capabilities.get("avx512_bf16") or capabilities.get("amx_bf16"))


def mixed_precision() -> AbstractContextManager[object]:
    return torch.autocast(device().type, torch.bfloat16, enabled=has_bfloat16())


def for_training(model: nn.Module) -> None:
    """Move a model to the device, with its frozen matrices in the precision that they are multiplied in."""
    model.to(device())
    if has_bfloat16():
        for layer in model.modules():
            if isinstance(layer, nn.Linear) and not layer.weight.requires_grad:
                layer.bfloat16()


def optimise(
    weights: Mapping[str, Tensor],
    loss_at: Callable[[int], Tensor],
    steps: int,
    rate: float,
    seed: int,
    on_step: Callable[[int, float], None],
    resume: Path | None = None,
    gains: Mapping[str, Tensor | float] | None = None,
    stop: float = 1.0,
    decay: float = 1.0,
) -> None:
    """AdamW on `loss_at(step)`, with a short warm-up and linear decay. `gains` multiply some weights' rates.

    It ends after the share `stop` of its steps. Over all its steps, the rate would lose the share `decay`.

    Each step seeds its own randomness, so a run that is resumed from the file `resume` ends with the
    same weights as one that was never stopped.
    """
    optimiser = torch.optim.AdamW(weights.values(), rate, betas=(0.9, 0.98), weight_decay=0.05, fused=True)
    first = _restore(resume, weights, optimiser) if resume and resume.exists() else 0
    saved = time.monotonic()
    torch.backends.cuda.allow_fp16_bf16_reduction_math_sdp(True)  # or attention is in float32, on a CPU too
    for step in range(first, round(stop * steps)):
        warmth = (step + 1) / min(20, steps / 5)
        optimiser.param_groups[0]["lr"] = rate * min(warmth, 1.02 - decay * step / steps)
        torch.manual_seed(seed * 1_000_003 + step)
        with mixed_precision(), sdpa_kernel(SDPBackend.MATH):  # quicker than flash on short texts
            value = loss_at(step)
        optimiser.zero_grad()
        value.backward()
        nn.utils.clip_grad_norm_(weights.values(), 1.0)
        before = {name: weights[name].detach().clone() for name in gains or {}}
        optimiser.step()
        for name, gain in (gains or {}).items():
            weights[name].data.copy_(before[name].lerp_(weights[name].data, gain))
        if resume and time.monotonic() - saved > SAVE_EVERY:
            _save(resume, step + 1, weights, optimiser)
            saved = time.monotonic()
        on_step(step + 1, value.item())


def _save(path: Path, step: int, weights: Mapping[str, Tensor], optimiser: torch.optim.Optimizer) -> None:
    state = {"step": torch.tensor(step)}
    for name, weight in weights.items():
        state[f"{name}:value"] = weight.detach().clone()
        state |= {f"{name}:{key}": moment for key, moment in optimiser.state[weight].items()}
    write_whole(path, save(state))


def _restore(path: Path, weights: Mapping[str, Tensor], optimiser: torch.optim.Optimizer) -> int:
    state = {key: value.clone() for key, value in load_file(path).items()}
    step = int(state.pop("step"))
    for key, value in state.items():
        name, part = key.split(":")
        if part == "value":
            weights[name].data.copy_(value)
        else:
            optimiser.state[weights[name]][part] = value.to(weights[name].device)
    return step
