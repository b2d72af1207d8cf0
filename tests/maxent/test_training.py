import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import approx_fprime
from statsmodels.discrete.conditional_models import ConditionalLogit

from pipeline.errors import SegueError
from pipeline.maxent import Context, Dataset, Derivation, Ranker, bootstrap, cross_validate, graft, train
from pipeline.maxent.training import Objective

quick = settings(max_examples=25, deadline=None, derandomize=True)


def sampled(weights, count, seed):
    """Contexts whose single winner is drawn from a model with these weights."""
    random = np.random.default_rng(seed)
    contexts = []
    for _ in range(count):
        values = random.normal(size=(random.integers(2, 6), len(weights)))
        winner = np.argmax(values @ list(weights.values()) + random.gumbel(size=len(values)))
        rows = [dict(zip(weights, row, strict=True)) for row in values]
        contexts.append(Context([Derivation(row, float(i == winner)) for i, row in enumerate(rows)]))
    return contexts


def expected_minus_observed(ranker, contexts, feature):
    """One side of the slides' equation 5, in plain Python."""
    total = 0.0
    for context in contexts:
        probabilities = ranker.probabilities([d.features for d in context.derivations])
        best = [d for d in context.derivations if d.quality == max(e.quality for e in context.derivations)]
        total += sum(
            p * d.features.get(feature, 0) for p, d in zip(probabilities, context.derivations, strict=True)
        )
        total -= sum(d.features.get(feature, 0) for d in best) / len(best)
    return total


def test_weights_are_those_of_statsmodels_conditional_logit():
    contexts = sampled({"a": 1.0, "b": -0.5, "c": 0.0}, 120, seed=0)
    rows = [(group, d) for group, context in enumerate(contexts) for d in context.derivations]
    reference = ConditionalLogit(
        np.array([d.quality for _, d in rows]),
        np.array([list(d.features.values()) for _, d in rows]),
        groups=np.array([group for group, _ in rows]),
    ).fit(method="newton", disp=False)
    weights = train(contexts, variance=math.inf).weights
    assert [weights[name] for name in "abc"] == pytest.approx(reference.params, abs=1e-4)


@quick
@given(st.integers(0, 1000), st.floats(0.1, 10))
def test_gradient_is_the_numerical_one(seed, variance):
    tied = Context([Derivation({"a": 1}, 2), Derivation({"b": 2}, 2), Derivation({"c": 1}, 1)])
    objective = Objective(Dataset.of([*sampled({"a": 1, "b": -1, "c": 0}, 5, seed), tied]), variance)
    point = np.random.default_rng(seed).normal(size=3)
    assert objective(point)[1] == pytest.approx(
        approx_fprime(point, lambda w: objective(w)[0], 1e-7), abs=1e-4
    )


def test_the_constraints_hold_as_the_sum_of_both_directions_with_the_prior():
    parsing = sampled({"shared": 2.0, "parsing": 1.0}, 60, seed=1)
    generation = sampled({"shared": 0.3, "generation": -1.0}, 60, seed=2)
    ranker = train(parsing + generation, variance=2.0, tolerance=1e-14)
    for feature, weight in ranker.weights.items():
        sides = [expected_minus_observed(ranker, contexts, feature) for contexts in (parsing, generation)]
        assert sum(sides) + weight / 2.0 == pytest.approx(0, abs=1e-4)
    # One weight cannot meet two constraints: where the directions disagree, only the sum holds.
    assert expected_minus_observed(ranker, parsing, "shared") < -5
    assert expected_minus_observed(ranker, generation, "shared") > 5


def test_a_tighter_prior_shrinks_the_weights_and_the_start_does_not_matter():
    contexts = sampled({"a": 2.0}, 40, seed=3)
    loose = train(contexts, variance=10).weights["a"]
    assert 0 < train(contexts, variance=0.01).weights["a"] < loose / 2
    assert train(contexts, variance=10, start=Ranker({"a": -5})).weights["a"] == pytest.approx(
        loose, abs=1e-3
    )


def test_features_that_decide_too_few_contexts_are_dropped():
    rare = Context([Derivation({"rare": 1, "constant": 1}, 1), Derivation({"constant": 1})])
    contexts = [*sampled({"a": 1.0}, 5, seed=0), rare]
    assert set(train(contexts).weights) == {"a", "rare"}
    assert set(train(contexts, min_contexts=2).weights) == {"a"}


def test_grafting_takes_the_strong_features_and_passes_over_a_copy():
    contexts = sampled({"noise": 0.0, "weak": 0.8, "strong": -2.0, "more noise": 0.0}, 200, seed=4)
    copied = [
        Context([Derivation({**d.features, "copy": d.features["strong"]}, d.quality) for d in c.derivations])
        for c in contexts
    ]
    assert list(graft(copied, 2).weights) == ["strong", "weak"]
    assert graft(contexts, 9).weights == pytest.approx(train(contexts).weights, abs=1e-3)


def test_cross_validation_finds_signal_and_does_not_reward_memory():
    signal = cross_validate(sampled({"a": 4.0}, 80, seed=5), folds=4)
    assert signal.accuracy.low > signal.random_accuracy + 0.2
    unique = [Context([Derivation({f"good {i}": 1}, 1), Derivation({f"bad {i}": 1})]) for i in range(20)]
    assert cross_validate(unique, folds=4).accuracy.value == 0.5


def test_bootstrap_agrees_with_the_normal_interval():
    values = np.random.default_rng(0).normal(3, 1, size=400)
    interval, margin = bootstrap(values), 1.96 * values.std() / 20
    assert (interval.low, interval.high) == pytest.approx(
        (values.mean() - margin, values.mean() + margin), abs=0.015
    )


@pytest.mark.parametrize(
    ("contexts", "options", "cause"),
    [
        ([], {}, "nothing to learn"),
        ([Context([Derivation({"a": 1}), Derivation({"b": 1})])], {}, "nothing to learn"),
        ([Context([])], {}, "no derivations"),
        ([Context([Derivation({"a": math.nan}, 1), Derivation({})])], {}, "finite"),
        ([Context([Derivation({"a": 1}, 1), Derivation({})])], {"variance": 0}, "variance"),
    ],
)
def test_unusable_data_is_refused(contexts, options, cause):
    with pytest.raises(SegueError, match=cause):
        train(contexts, **options)


vectors = st.dictionaries(st.sampled_from("abcde"), st.floats(-3, 3))


@quick
@given(vectors, vectors, vectors)
def test_an_explanation_sums_to_the_log_odds(weights, winner, rival):
    ranker = Ranker(weights)
    first, second = ranker.probabilities([winner, rival])
    assert first + second == pytest.approx(1)
    assert sum(c.amount for c in ranker.explain(winner, rival)) == pytest.approx(
        math.log(first / second), abs=1e-9
    )


def test_scaling_the_weights_leaves_the_optimum_where_it_is():
    random = np.random.default_rng(0)
    contexts = [
        Context([Derivation({"a": 50 * random.normal(), "b": random.normal()}, q) for q in (1, 0, 0)])
        for _ in range(30)
    ]
    assert train(contexts, scaled=True).weights == pytest.approx(train(contexts).weights, abs=1e-4)
