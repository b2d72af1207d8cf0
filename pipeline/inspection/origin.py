"""Which Segue, with which weights, made a result."""

import pipeline
from pipeline.inspection.results import Origin
from pipeline.maxent import Ranker
from pipeline.store import paths
from pipeline.store.cache import digest

_NOT_FOR_READING = {"dutch", "judges", "results"}


def origin(ranker: Ranker) -> Origin:
    """The hash covers the shipped checkpoints, whose cards pin their base models, and the ranker in use."""
    files = {
        file.relative_to(paths.SHIPPED).parts: file
        for file in paths.SHIPPED.rglob("*")
        if file.suffix in (".safetensors", ".json", ".gz")
    }
    shipped = (files[parts] for parts in sorted(files) if parts[0] not in _NOT_FOR_READING)
    weights = sorted((name, float(weight)) for name, weight in ranker.weights.items())
    return Origin(pipeline.__version__, digest(*shipped, weights))
