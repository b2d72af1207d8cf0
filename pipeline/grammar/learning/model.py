"""All that is induced from the treebank before the ranker, and the candidates that it proposes."""

import gzip
import io
import json
import zlib
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import islice
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from pipeline.errors import SegueError
from pipeline.grammar.charts.forest import Item
from pipeline.grammar.charts.generator import Precedence, generate, steered
from pipeline.grammar.charts.outline import Outline, Outliner
from pipeline.grammar.charts.parser import parse
from pipeline.grammar.formalism.derivation import Derivation
from pipeline.grammar.formalism.lexicon import Lexicon
from pipeline.grammar.formalism.logical_form import Node, Triple, Word, triples
from pipeline.grammar.formalism.meaning import logical_form
from pipeline.grammar.formalism.rules import Grammar, Rule
from pipeline.grammar.formalism.text import Token
from pipeline.grammar.formalism.treebank import Example
from pipeline.grammar.learning.hashed import Classifier
from pipeline.grammar.learning.ngrams import NGrams
from pipeline.grammar.learning.order_guide import OrderGuide
from pipeline.grammar.learning.parse_guide import Advice, ParseGuide, Width
from pipeline.store.files import write_whole

FORMAT, VERSION = "segue-grammar", 1
BEST, CANDIDATES = 30, 60  # per context: the search's best, and then others that each bring something new
WIDTH = Width(tags=4, heads=5, relations=3.5, beam=20)
GENERATOR_BEAM = 60
_COMMON = 3  # a rarer word stands in the n-grams as its type


@dataclass(frozen=True)
class Candidate:
    derivation: Derivation
    outline: Outline


@dataclass(frozen=True, eq=False)
class Model:
    lexicon: Lexicon
    grammar: Grammar
    parse_guide: ParseGuide
    order_guide: OrderGuide
    word_model: NGrams
    tag_model: NGrams

    @classmethod
    def fit(cls, examples: Sequence[Example], rules: Mapping[Rule, int]) -> "Model":
        lexicon = Lexicon.induce(examples)
        sentences = [
            sorted((node.word for node in example.tree.walk() if node.word.form), key=lambda word: word.span)
            for example in examples
        ]
        return cls(
            lexicon,
            Grammar(rules),
            ParseGuide.fit(examples, lexicon),
            OrderGuide.fit(examples),
            NGrams.fit((_common(words, lexicon) for words in sentences), order=2),
            NGrams.fit(([word.tag for word in words] for words in sentences), order=3),
        )

    def logical_form(self, tree: Node) -> Node:
        return logical_form(tree, self.lexicon.inflector)

    def triples(self, derivation: Derivation) -> frozenset[Triple]:
        return triples(derivation.tree(), self.lexicon.perfect_with_zijn)

    def readings(self, tokens: Sequence[Token]) -> list[Candidate]:
        """The parser's best derivations, one for each set of triples."""
        advice = self.parse_guide.advise(tokens, self.lexicon, WIDTH)
        forest = parse(advice.choices, self.grammar, WIDTH.beam)
        outliner = Outliner(tokens)
        candidates = []
        for derivation in _distinct(forest, self.triples):
            tags = [word.tag for word in derivation.words]
            scores = {
                "frame: trigram model of types": self.tag_model.score(tags),
                **_advised(derivation, advice),
            }
            candidates.append(Candidate(derivation, Outline(outliner.phrases(derivation), scores, (), tags)))
        return candidates

    def realisations(self, meaning: Node, sought: Sequence[str] = ()) -> list[Candidate]:
        """The generator's best derivations, one for each sentence.

        If the words `sought` are not among them, a second search that is steered their way looks for them.
        """

        def search(precedence: Precedence) -> list[Derivation]:
            forest = generate(meaning, self.grammar, self.lexicon, precedence, GENERATOR_BEAM)
            return _distinct(forest, lambda derivation: derivation.spoken)

        found = search(self.order_guide.precedence)
        if sought and all(derivation.spoken != tuple(sought) for derivation in found):
            steering = steered(self.order_guide.precedence, sought, self.lexicon)
            found += [derivation for derivation in search(steering) if derivation.spoken == tuple(sought)]
        outliner = Outliner()
        candidates = []
        for derivation in found:
            words, tags = _common(derivation.words, self.lexicon), [word.tag for word in derivation.words]
            scores = {
                "words: bigram model": self.word_model.score(words),
                "tags: trigram model": self.tag_model.score(tags),
                **_guided(derivation),
            }
            candidates.append(
                Candidate(derivation, Outline(outliner.phrases(derivation), scores, words, tags))
            )
        return candidates

    def save(self, folder: Path) -> None:
        content = {
            "format": FORMAT,
            "version": VERSION,
            "rules": [[*rule, count] for rule, count in sorted((self.grammar.counts or {}).items())],
            "lexicon": asdict(self.lexicon),
            "relations": self.parse_guide.relations,
            "word_model": asdict(self.word_model),
            "tag_model": asdict(self.tag_model),
        }
        text = json.dumps(content, ensure_ascii=False, sort_keys=True, separators=(",", ":"))
        write_whole(folder / "grammar.json.gz", gzip.compress(text.encode(), mtime=0))
        guide = self.parse_guide
        np.savez_compressed(
            packed := io.BytesIO(),
            tagger=guide.tagger.table,
            attacher=guide.attacher.table,
            labeller=guide.labeller.table,
            order=self.order_guide.classifier.table,
        )
        write_whole(folder / "guides.npz", packed.getvalue())

    @classmethod
    def load(cls, folder: Path) -> "Model":
        try:
            content = json.loads(gzip.decompress((folder / "grammar.json.gz").read_bytes()))
            if (content["format"], content["version"]) != (FORMAT, VERSION):
                raise SegueError(f"{folder} holds grammar version {content['version']}; expected {VERSION}")
            with np.load(folder / "guides.npz", allow_pickle=False) as tables:
                guides = {name: Classifier(tables[name]) for name in tables}
            return cls(
                Lexicon(**content["lexicon"]),
                Grammar({Rule(*row[:-1]): row[-1] for row in content["rules"]}),
                ParseGuide(guides["tagger"], guides["attacher"], guides["labeller"], content["relations"]),
                OrderGuide(guides["order"]),
                NGrams(**content["word_model"]),
                NGrams(**content["tag_model"]),
            )
        except (OSError, ValueError, KeyError, TypeError, EOFError, zlib.error, BadZipFile) as error:
            raise SegueError(f"{folder} does not hold a readable Dutch grammar") from error


def _distinct(forest: Item, key: Callable[[Derivation], Hashable]) -> list[Derivation]:
    found: dict[Hashable, Derivation] = {}
    for derivations, most in ((iter(forest), BEST), (forest.varied(), CANDIDATES)):
        for _, derivation in islice(derivations, 3 * most):
            found.setdefault(key(derivation), derivation)
            if len(found) == most:
                break
    return list(found.values())


def _common(words: Iterable[Word], lexicon: Lexicon) -> list[str]:
    return [word.form.lower() if lexicon.count(word.form) >= _COMMON else word.tag for word in words]


def _advised(derivation: Derivation, advice: Advice) -> dict[str, float]:
    """How likely the guide finds a reading's types, heads and relations; subject and object count alike."""
    heads, relations = advice.heads[derivation.word.span[0]][-1], 0.0
    for word in derivation.words:
        heads += sum(advice.heads[part][word.span[0]] for part in range(*word.span)[1:])
    for step in derivation.all_steps():
        head, dependent = step.head.word.span[0], step.dependent.word.span[0]
        heads += advice.heads[dependent][head]
        relations += advice.relations.get((head, dependent, step.rule.relation), 0.0)
    tags = sum(advice.tags[word] for word in derivation.words)
    return {"guide: word types": tags, "guide: attachments": heads, "guide: relations": relations}


def _guided(derivation: Derivation) -> dict[str, float]:
    """How likely the guide finds an order. It leaves fronting and the subject to the ranker."""
    phrases = clauses = 0.0
    for step in derivation.all_steps():
        if step.head.word.pos != "verb":
            phrases += step.score
        elif step.rule.name != "fronting" and step.rule.relation != "su":
            clauses += step.score
    return {"word order: guide, in phrases": phrases, "word order: guide, in clauses": clauses}
