from pipeline.pretrained.hub import MODELS
from pipeline.store.paths import ROOT


def test_the_manual_lists_the_registrys_models():
    rows = [f"| `{model.name}` | {model.purpose} | {model.megabytes} MB |" for model in MODELS.values()]
    manual = (ROOT / "docs" / "install.md").read_text(encoding="utf-8").splitlines()
    assert [line for line in manual if line.endswith(" MB |")] == rows, "\n".join(["It should read:", *rows])
