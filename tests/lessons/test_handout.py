from pathlib import Path

from app.inspect.samples import RESPONSES

HANDOUT = Path(__file__).resolve().parents[2] / "docs" / "handout.md"


def test_the_handout_quotes_the_sample_that_inspect_offers():
    text = " ".join(HANDOUT.read_text(encoding="utf-8").replace("\n>", " ").split())
    (sample,) = (sample for name, sample in RESPONSES.items() if f"*{name}*" in text)
    assert sample["knowledge"] in text
    assert sample["response"] in text
