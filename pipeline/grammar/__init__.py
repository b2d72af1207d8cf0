"""An attribute-value grammar of Dutch that parses and generates, ranked by one set of weights.

    dutch = Dutch.load()
    best = dutch.parse("Jan zag de man")[0]
    [sentence.text for sentence in dutch.generate(best.logical_form)]

Start reading at formalism/dutch.grammar, then structures and rules, charts/, and learning/features.
"""

from pipeline.grammar.dutch import MAX_WORDS, MODELS, Dutch, Reading, Realisation, ranked
from pipeline.grammar.formalism.meaning import attributes

__all__ = ["MAX_WORDS", "MODELS", "Dutch", "Reading", "Realisation", "attributes", "ranked"]
