"""The networks behind the latent boundaries M and modules Z.

Position t is a reply's t-th token: z_t writes it, h_t is the decoder's state that predicts it, and m_t = 1
means that its segment ends with it. Module 0 is context, 1 is plain, and the styles follow.
"""

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

SIZE = 128


def mlp(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, SIZE), nn.GELU(), nn.Linear(SIZE, outputs))


def normalised(x: Tensor) -> Tensor:
    return nn.functional.layer_norm(x.float(), x.shape[-1:])


class Prior(nn.Module):
    """Where a segment ends and which module speaks next, given only what is written so far."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.module_embedding = nn.Parameter(torch.randn(2, SIZE))
        self.opening = nn.Linear(2 * width, SIZE)
        self.history = nn.GRUCell(SIZE + width, SIZE)
        self.module_head = mlp(SIZE, 2)
        self.boundary_head = mlp(SIZE + 2 * width, 1)

    def start(self, states: Tensor, knowledge: Tensor, context: Tensor) -> Tensor:
        """c_1, from the means of K and C: before the first token there is no decoder state to go by."""
        parts = (knowledge[..., None], context[..., None])
        means = [(states * part).sum(1) / part.sum(1).clamp(min=1) for part in parts]
        return torch.tanh(self.opening(torch.cat([normalised(mean) for mean in means], -1)) / 4)

    def advance(self, c: Tensor, module: Tensor, h: Tensor, ended: Tensor) -> Tensor:
        """Equation 3: where a segment has `ended`, [B, 1], take in its module and its last state."""
        if not (ended.requires_grad or ended.any()):
            return c
        return ended * self.history(torch.cat([module, normalised(h) / 4], -1), c) + (1 - ended) * c

    def boundary(self, module: Tensor, h: Tensor, token: Tensor) -> Tensor:
        """The logit of p(m_t = 1 | r_<=t, z_t). h_t has not read token t yet, so its embedding is given."""
        return self.boundary_head(torch.cat([module, normalised(h), normalised(token)], -1)).squeeze(-1)


class Reader(nn.Module):
    """A BiLSTM over a whole response, with `outputs` logits at each token."""

    def __init__(self, width: int, size: int, outputs: int) -> None:
        super().__init__()
        self.dropout = nn.Dropout(0.2)
        self.lstm = nn.LSTM(width, size, batch_first=True, bidirectional=True)
        self.head = mlp(4 * size, outputs)

    def forward(self, embedded: Tensor, lengths: Tensor) -> Tensor:
        """[B, T, D] -> [B, T, outputs]. A boundary lies between two tokens, so each sees the next's state."""
        inputs = self.dropout(normalised(embedded)) / 2
        packed = pack_padded_sequence(inputs, lengths.cpu(), batch_first=True, enforce_sorted=False)
        psi, _ = pad_packed_sequence(self.lstm(packed)[0], batch_first=True, total_length=embedded.shape[1])
        following = nn.functional.pad(psi[:, 1:], (0, 0, 0, 1))
        return self.head(torch.cat([psi, following], -1))


def carry(boundaries: Tensor, choices: Tensor) -> Tensor:
    """Equations 2 and 8: a module is chosen after a boundary, and kept until the next.

    [B, T] boundaries and [B, T, N] one-hot choices -> [B, T, N] one-hot modules.
    """
    modules = [choices[:, 0]]
    for t in range(1, choices.shape[1]):
        ended = boundaries[:, t - 1, None]
        modules.append(ended * choices[:, t] + (1 - ended) * modules[-1])
    return torch.stack(modules, 1)


def openings(boundaries: Tensor) -> Tensor:
    """m_{t-1} at each t, where m_0 = 1: which tokens open a segment."""
    return nn.functional.pad(boundaries[:, :-1], (1, 0), value=1.0)
