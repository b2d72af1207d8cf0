"""The figures that Zhao et al. (2022) report in their Tables 2 and 3, under our names for the data."""

from pipeline.evaluation.tables import Figure, Row

_DATA = ("wizard/test_seen_candidates", "wizard/test_unseen", "cmu_dog/test")
_PLAIN = {  # F1, Distinct-1 and Distinct-2 on Wizard seen, Wizard unseen and CMU_DoG
    "paper's BART, before": ((18.4, 0.076, 0.355), (18.4, 0.049, 0.237), (9.8, 0.021, 0.131)),
    "paper's model, before": ((19.3, 0.082, 0.383), (19.2, 0.060, 0.292), (12.2, 0.028, 0.186)),
    "paper's BART, after": ((18.9, 0.073, 0.357), (18.8, 0.049, 0.235), (10.1, 0.019, 0.110)),
    "paper's model, after": ((20.4, 0.073, 0.366), (20.0, 0.052, 0.270), (14.4, 0.015, 0.122)),
}
_SENTIMENT = {  # F1 and accuracy, on the same three
    ("paper's DialoGPT with a token", "positive"): ((12.1, 54.1), (12.0, 56.0), (9.2, 44.9)),
    ("paper's DialoGPT with a token", "negative"): ((12.1, 46.9), (12.0, 45.0), (9.2, 55.1)),
    ("paper's model", "positive"): ((19.7, 70.3), (19.4, 73.1), (12.7, 74.8)),
    ("paper's model", "negative"): ((19.2, 70.7), (19.2, 69.9), (12.2, 68.0)),
}

PLAIN = tuple(
    Row(system, data, 0, dict(zip(("f1", "distinct_1", "distinct_2"), map(Figure, values), strict=True)))
    for system, columns in _PLAIN.items()
    for data, values in zip(_DATA, columns, strict=True)
)
SENTIMENT = tuple(
    Row(system, data, 0, dict(zip(("f1", "on_style"), map(Figure, values), strict=True)), style)
    for (system, style), columns in _SENTIMENT.items()
    for data, values in zip(("wizard/test_seen", *_DATA[1:]), columns, strict=True)
)
