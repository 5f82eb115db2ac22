"""The one JSON reader and the one YAML reader, on what would crash a parser or never end."""

import pytest

from courtside import limits
from courtside.errors import CourtsideError
from courtside.files import read_json, read_yaml


def aliases(template):
    uses = (template.format(", ".join([f"*a{n}"] * 9)) for n in range(30))
    return "a0: &a0 {x: y}\n" + "".join(f"a{n}: &a{n} {use}\n" for n, use in enumerate(uses, 1))


@pytest.mark.parametrize("read", [read_json, read_yaml])
@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"a": ' * 5000 + "1" + "}" * 5000, "limit of 100 levels"),
        ("[" * 101 + "1" + "]" * 101, "limit of 100 levels"),
        (f"[{'7' * 5000}]", "limit of 100 digits"),
        ('{"a": {"b": 1, "b": 2}}', 'the key "b" twice'),
        ('{"a":\n [1, 2}', "line 2, column 7"),
    ],
    ids=["deep objects", "deep lists", "long number", "repeated key", "syntax"],
)
def test_a_document_past_a_limit_is_refused_with_the_cause(tmp_path, read, text, cause):
    (tmp_path / "document").write_text(text)
    with pytest.raises(CourtsideError, match=f"document.*{cause}"):
        read(tmp_path / "document")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (aliases("[{}]"), "the limit for such a file"),
        (aliases("{{<<: [{}]}}"), "the limit for such a file"),
        ("&loop [*loop]", "limit of 100 levels"),
        ("day: 2026-13-01", "month must be"),
    ],
    ids=["aliases", "merges", "loop", "date"],
)
def test_yaml_that_cannot_be_built_is_refused(tmp_path, monkeypatch, text, cause):
    monkeypatch.setattr(limits, "YAML_BYTES", 10_000)
    (tmp_path / "a.yaml").write_text(text)
    with pytest.raises(CourtsideError, match=cause):
        read_yaml(tmp_path / "a.yaml")


def test_ordinary_aliases_and_empty_files_are_read(tmp_path):
    (tmp_path / "a.yaml").write_text("a: &a {x: 1, y: 2}\nb: {<<: *a, y: 3}")
    assert read_yaml(tmp_path / "a.yaml") == {"a": {"x": 1, "y": 2}, "b": {"x": 1, "y": 3}}
    (tmp_path / "a.yaml").write_text("# Nothing yet.")
    assert read_yaml(tmp_path / "a.yaml") is None


def test_gigabytes_of_json_are_refused_unread(tmp_path):
    with (tmp_path / "a.json").open("wb") as file:
        file.truncate(2 * 10**9)
    with pytest.raises(CourtsideError, match="over 1,500 MB"):
        read_json(tmp_path / "a.json")
