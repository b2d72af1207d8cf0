from pipeline.training import answers, grades, preference, reader
from pipeline.training.grades import Pool, Sample
from pipeline.training.trainer import Settings, Trainer
from tests import tiny

GOOD, SILLY = "It seats a generous 140 people.", "It seats a sluggish 140 people."


def pool(fact="The hall seats 140.", **graded):
    samples = tuple(Sample(((text, "positive"),), grade) for text, grade in graded.items())
    return Pool((fact,), ("How many fit?",), "detail", "positive", samples)


def test_a_ranking_has_the_two_best_and_the_two_worst_and_needs_a_good_reply():
    (ranking,) = preference.rankings([pool(a=1, b=3, c=0, d=2, e=1), pool(a=1, b=0)])
    assert [(example.turn.response, quality) for example, quality in ranking] == [
        ("b", 3), ("d", 2), ("e", 1), ("c", 0),
    ]  # fmt: skip
    assert {example.answer for example, _ in ranking} == {"detail"}


def test_a_worn_phrase_costs_a_good_reply_half_a_grade():
    worn, fresh = "Believe it or not, 140.", "A whole 140!"
    pools = [pool(f"Hall {n} seats 140.", **{worn: 3, "No.": 0}) for n in range(30)]
    pools.append(pool(**{worn: 3, fresh: 3}))
    *_, last = preference.rankings(pools)
    assert [(example.turn.response, quality) for example, quality in last] == [(fresh, 3), (worn, 2.5)]


def test_a_bad_sample_falls_further_behind_than_imitating_the_good_one_leaves_it():
    ranked = list(
        preference.rankings([pool(f"Hall {n} seats 140.", **{GOOD: 3, SILLY: 1}) for n in range(8)])
    )

    def lead(rankings):
        generator = tiny.generator(["positive"], additions=False)
        trainer = Trainer(generator, generator.styles, tiny.tokens())
        preference.prefer(trainer, rankings, Settings(1, 1e-2, batch=1))
        (good, silly), _ = trainer.surprise([example for example, _ in ranked[0]], labelled=True)
        return silly - good

    assert lead(ranked) > lead([ranking[:1] for ranking in ranked]) + 0.01


def test_the_checker_and_the_ranker_learn_from_different_turns_and_nothing_from_test_ones():
    def turns(*names):
        return {(own.knowledge, own.context) for own in grades.graded(*names)}

    checked, ranked = turns(*(name for own in reader.ROUNDS for name in own.sense)), turns(*grades.RANKER)
    assert checked and ranked and not checked & ranked
    held_out = {(turn.knowledge, turn.context) for turn in answers.turns("test")}
    assert not held_out & (checked | ranked | turns(*grades.ROUNDS))
