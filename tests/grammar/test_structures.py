import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.errors import SegueError
from pipeline.grammar.formalism.notation import describe, read_definitions

descriptions = st.recursive(
    st.sampled_from(["x", "y", "x|y", "y|z", "?1", "?2", "[]"]),
    lambda inner: st.dictionaries(st.sampled_from("abc"), inner).map(
        lambda matrix: "[" + ", ".join(f"{name} {value}" for name, value in matrix.items()) + "]"
    ),
    max_leaves=6,
)
structures = descriptions.map(describe)


def unify(first, second):
    return first and second and first.unify(second)


@settings(max_examples=200, deadline=None, derandomize=True)
@given(structures, structures, structures)
def test_unification_obeys_its_laws(a, b, c):
    assert unify(a, a) is a
    assert unify(a, describe("[]")) is a
    assert unify(a, b) is unify(b, a)
    assert unify(unify(a, b), c) is unify(a, unify(b, c))
    if both := unify(a, b):
        assert describe(repr(both)) is both


def test_a_shared_value_carries_information_and_conflicts():
    agreeing = describe("[verb [agr ?a], subject [agr ?a]]")
    result = agreeing.unify(describe("[verb [agr [num sg|pl]], subject [agr [num pl, per 3]]]"))
    assert (result.atom("verb", "agr", "num"), result.atom("verb", "agr", "per")) == ("pl", "3")
    assert agreeing.unify(describe("[verb [agr [num sg]], subject [agr [num pl]]]")) is None
    assert describe("[a x]").unify(describe("[a [b x]]")) is None


@pytest.mark.parametrize(
    "statement", ["type a = [b c", "type a = @none", "type a = x y", "kind a = x", "type a = [b]"]
)
def test_a_mistake_in_a_grammar_file_names_its_line(tmp_path, statement):
    (tmp_path / "bad.grammar").write_text(f"# fine\ntype fine = [a\n  b]\n{statement}\n")
    with pytest.raises(SegueError, match="bad.grammar, line 4"):
        read_definitions(tmp_path / "bad.grammar")
