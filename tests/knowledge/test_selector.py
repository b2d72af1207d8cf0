import pytest
import torch

from pipeline import Turn
from pipeline.generator.models import Models
from pipeline.knowledge.documents import read_document
from pipeline.knowledge.embeddings import WORTH_A_FILE, Embeddings
from pipeline.knowledge.selection import FITS, select
from pipeline.knowledge.selection_features import Query
from pipeline.training.selector_cases import Case, marked

FAQ = """# Brightline
## Plans
| Plan | Speed | Price per month |
|---|---|---|
| Starter | 50 Mbps | $25 |
| Family | 300 Mbps | $45 |

## Billing
### Can I pause my plan?
No. Plans run without a break.
### What happens if I pay late?
A late payment costs $8.

## Equipment
Every customer is sent a router. It must be returned within 14 days of leaving.

## Help desk
We answer calls from 8 am to 8 pm on weekdays. On Sundays we close at noon.

## Shop
The shop in Leeds sells cables. On Sundays it stays shut.
"""
DOCUMENT = read_document(FAQ.encode(), "faq.md")
FAMILY = ("How much is the Family plan per month?", "It costs $45.")


@pytest.fixture(scope="module")
def models():
    return Models()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("context", "detail", "place"),
    [
        (FAMILY[:1], "Plan: Family", "Plans"),
        ((*FAMILY, "How fast is it?"), "Plan: Family", "Plans"),
        ((*FAMILY, "And the Starter?"), "Plan: Starter", "Plans"),
        ((*FAMILY, "Is there a penalty for overdue bills?"), "$8", "Billing"),
        (("When can I call the help desk?", "From 8 am to 8 pm.", "and on Sundays?"), "noon", "Help desk"),
        (("What does the shop sell?", "Cables.", "Is it open on Sundays?"), "shut", "Shop"),
    ],
)
def test_the_answer_is_cited_whether_filed_or_pasted(models, context, detail, place):
    filed, pasted = select(models, Turn(context), [DOCUMENT]), select(models, Turn(context, (FAQ,)))
    assert detail in filed.selected[0] and filed.sentences[0].source == f"faq.md, {place}"
    assert pasted.read == filed.read


@pytest.mark.slow
def test_a_pronoun_brings_the_sentence_before_it(models):
    selection = select(models, Turn(("Within how many days must it be returned?",)), [DOCUMENT])
    assert selection.selected[0].startswith("It must") and "router" in selection.read[0]


@pytest.mark.slow
def test_an_unrelated_question_fits_nothing_and_gets_one_piece(models):
    selection = select(models, Turn(("Do you offer television?",)), [DOCUMENT])
    assert selection.fit < FITS < select(models, Turn(FAMILY[:1]), [DOCUMENT]).fit
    assert len(selection.selected) == 1 or selection.selected[0].startswith("It ")


@pytest.mark.slow
def test_short_knowledge_is_read_whole_and_in_order(models):
    knowledge = ("The Orla 3 lamp has a brass base.", "It takes two bulbs.", "It is dimmable by voice.")
    selection = select(models, Turn(("Is the Orla 3 dimmable?",), (" ".join(knowledge),)))
    assert selection.read == knowledge and selection.selected[0] == knowledge[2] and selection.fit is None


def test_one_sentence_or_none_needs_no_model():
    assert select(None, Turn(("Hi",))).total == 0
    assert select(None, Turn(("Hi",), ("# Orla lamp\nIt is red.",))).read == ("Orla lamp: It is red.",)


def test_a_follow_up_is_followed_back_to_the_question_that_stands_alone():
    said = ["Are dogs allowed inside?", "No.", "When is the pool open?", "At 9.", "And Saturdays?", "At 10."]
    assert (
        Query.of([*said, "and on Sundays?"]).whole == "When is the pool open? And Saturdays? and on Sundays?"
    )
    assert Query.of([*said, "Where can I park my car?"]).whole == "Where can I park my car?"


@pytest.mark.parametrize(
    ("said", "asks"),
    [
        ("and when does it shut", True),
        ("Was it dear", True),
        ("Tell me more.", False),
        ("And so it is.", False),
    ],
)
def test_what_counts_as_a_question(said, asks):
    assert Query.of([said]).asks == asks


@pytest.mark.slow
def test_an_article_is_asked_about_and_chatted_over(models):
    article = (
        "The sea otter is a marine mammal that lives along the coasts of the northern and eastern Pacific.",
        "Adult sea otters weigh between 14 and 45 kilograms, which makes them the heaviest of weasels.",
        "Sea otters were hunted for their fur between 1741 and 1911, and few were left by the end of it.",
        "The violin is a wooden instrument with four strings, which is most often played with a long bow.",
    )

    def first(*context):
        return article.index(select(models, Turn(context, article)).selected[0])

    assert first("How heavy is a sea otter?") == first("Nice. Do you know how heavy a sea otter is?") == 1
    assert first("I love sea otters.", article[0], "They are so sweet. Have you seen one?") in (1, 2)


def test_a_document_is_embedded_once(monkeypatch, tmp_path):
    monkeypatch.setenv("SEGUE_CACHE", str(tmp_path))

    class Counting:
        width, calls = 2, 0

        def embed(self, texts):
            self.calls += len(texts)
            return torch.tensor([[len(text), 1.0] for text in texts])

    texts = [f"Sentence {n}." for n in range(WORTH_A_FILE)]
    first, restarted = Embeddings(embedder := Counting()), Embeddings(embedder)
    vectors = first.of(texts)
    assert (restarted.of(texts) == vectors).all() and (first.of([*texts, "new"])[:-1] == vectors).all()
    assert embedder.calls == len(texts) + 1 and vectors[5, 0] == len(texts[5])


def test_only_a_marked_sentence_is_right():
    turns = [Turn((), ("No pets.", "Pets stay free. Ask us."), extra={"gold": gold}) for gold in (1, None, 0)]
    second, first = marked(turns, "gold")
    assert first == Case(turns[2], ("No pets.",))
    assert second.is_right("Pets stay free.") and not second.is_right("No pets.")
