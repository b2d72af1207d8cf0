"""What the user asks of one reply, and so which module must or may speak next."""

from collections.abc import Sequence
from dataclasses import dataclass

from pipeline.generator.tokens import Tokens
from pipeline.turns import AUTO, CONTEXT, PLAIN


@dataclass(frozen=True)
class Steering:
    style: str = PLAIN
    strength: float = 1.0  # scales the adapters' output, and the style's voice
    knowledge_bias: float = 0.0  # added to the knowledge modules' logits in the module prior
    plan: tuple[str, ...] = ()  # the modules, in order
    # (text, module) of segments to begin with. The plan follows, and then the reply goes on in its manner.
    kept: tuple[tuple[str, str], ...] | None = None

    @property
    def modules(self) -> tuple[str, ...]:
        """Those that are fixed, in order."""
        return (*(module for _, module in self.kept or ()), *self.plan)

    def styles(self, known: Sequence[str]) -> list[str]:
        """The styles whose adapters it may use."""
        named = [*(known if self.style == AUTO else [self.style]), *self.modules]
        return [name for name in dict.fromkeys(named) if name not in (CONTEXT, PLAIN)]


class Agenda:
    """How far one reply has come with what it was asked."""

    def __init__(self, steering: Steering, tokens: Tokens, has_knowledge: bool) -> None:
        self.steering = steering
        self.script = [  # the kept segments: (token, whether it ends its segment)
            (token, i == len(ids))
            for ids in (tokens.ids(text.strip()) for text, _ in steering.kept or ())
            for i, token in enumerate(ids, 1)
        ]
        self.segments = 0
        self.owes_style = has_knowledge and steering.style not in (PLAIN, AUTO) and not steering.modules

    @property
    def planned(self) -> str | None:
        """The next segment's module, where that is fixed."""
        return next(iter(self.steering.modules[self.segments :]), None)

    @property
    def owes(self) -> bool:
        return self.owes_style or self.planned is not None

    @property
    def at_last_segment(self) -> bool:
        """A plan has exactly its segments. A rewritten reply may go on."""
        return bool(self.steering.plan) and self.steering.kept is None and not self.owes

    def requested(self, segment: int) -> str:
        """The style that the prior and the context module are told of: in a plan, the nearest to come."""
        modules = self.steering.modules
        if not self.steering.plan:
            return self.steering.style
        nearest = (*modules[segment:], *reversed(self.steering.plan))
        return next((module for module in nearest if module not in (CONTEXT, PLAIN)), PLAIN)

    def open(self, module: str) -> None:
        self.owes_style &= module != self.steering.style
        self.segments += 1
