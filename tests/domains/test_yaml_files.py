import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from dialogue_gym.errors import InputError
from dialogue_gym.reading.json_files import read_json
from dialogue_gym.reading.yaml_files import read_yaml

LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{i + 1}: &a{i + 1} [{f'*a{i}, ' * 9}]\n" for i in range(9))
DEEP_BY_ALIAS = "a0: &a0 [x]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}]\n" for i in range(40))


def test_scalars_stay_as_typed(write):
    path = write("a.yaml", "\ufeffv: [no, 12:30, 007, 1.50, 2020-01-02, None, 'null', null, ~]\nempty:\nnull: on")
    typed = ["no", "12:30", "007", "1.50", "2020-01-02", "None", "null", None, None]
    assert read_yaml(path) == {"v": typed, "empty": None, "null": "on"}
    assert read_json(write("a.json", "[1.50, 10000000000000000001, NaN]")) == ["1.50", "10000000000000000001", None]


def test_aliases_and_merges_work(write):
    path = write("a.yaml", "a: &a {x: 1, y: 2}\nb: {y: 3, <<: *a}\nc: *a")
    assert read_yaml(path) == {"a": {"x": "1", "y": "2"}, "b": {"x": "1", "y": "3"}, "c": {"x": "1", "y": "2"}}


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.recursive(st.none() | st.text(), lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner)))
def test_reads_what_pyyaml_writes(tmp_path_factory, data):
    path = tmp_path_factory.mktemp("yaml") / "a.yaml"
    path.write_text(yaml.safe_dump([data]))
    assert read_yaml(path) == [data]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        pytest.param(LAUGHS, "aliases", id="alias bomb"),
        pytest.param(DEEP_BY_ALIAS, "32 levels", id="deep by alias"),
        pytest.param("[" * 100_000, "nest", id="deep"),
        pytest.param("#" * 16_000_001, "16 MB", id="large"),
        ("[" * 34 + "]" * 34, "32 levels"),
        ("a: &a [*a]", "no finished anchor"),
        ("a: 1\na: 2", "line 2: the key 'a' appears twice"),
        ("a: !!python/name:os.getcwd ''", "tag"),
        ("[a]: 1", "key must be text"),
        ("a: 1\n---\nb: 2", "second document"),
        ("a:\n\tb: 1", "line 2: not valid YAML.*line 2 has a tab"),
        ("a:\xa01\nb: 2", "line 1 has a no-break space"),
        ("a: \x00", "not valid YAML"),
        (b"a: caf\xe9", "save it as UTF-8"),
    ],
)
def test_refusals_name_the_file_and_cause(write, content, message):
    with pytest.raises(InputError, match=f"a.yaml.*{message}"):
        read_yaml(write("a.yaml", content))
