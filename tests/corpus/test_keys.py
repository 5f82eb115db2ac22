import pytest

from courtside.corpus.keys import match_keys
from courtside.errors import CourtsideError


@pytest.mark.parametrize(
    ("key", "target"),
    [
        ("abc", "abc"),
        ("v_abc", "abc"),
        ("abc.MP4", "v_abc"),
        ("v_abc.mkv", "abc"),
        ("abc.avi", "abc.mp4"),
        ("v_abc", "v_v_abc"),
        ("Q1 v2.final", "Q1 v2.final.mp4"),
        ("cafe\u0301", "caf\u00e9.mov"),
    ],
)
def test_prefix_and_ending_do_not_matter(key, target):
    assert match_keys([key], [target, "other"]) == {key: target}
    assert match_keys([target], [key, "other"]) == {target: key}


def test_other_names_are_left_out():
    assert match_keys(["Q1 v2.final", "ABC", "001"], ["Q1 v2", "abc", "1"]) == {}


def test_the_closest_spelling_wins():
    assert match_keys(["v_a", "a"], ["a"]) == {"a": "a"}
    assert match_keys(["a.mp4", "v_a.mp4"], ["v_a", "a"]) == {"a.mp4": "a", "v_a.mp4": "v_a"}


@pytest.mark.parametrize(
    ("keys", "targets"), [(["a"], ["a.mp4", "a.mov"]), (["a.mp4", "a.mov"], ["a"])]
)
def test_a_tie_is_refused_with_both_names(keys, targets):
    with pytest.raises(CourtsideError, match=r'"a\.mov".*"a\.mp4"'):
        match_keys(keys, targets)
