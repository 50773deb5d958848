import json

import pytest

from agents.errors import DutchbookError
from agents.relations.discovery import discover
from agents.relations.files import read_relations, relation_to_json
from tests.relations.wording import HOME, both_score, spread, total, win

GOOD = {"kind": "implies", "outcomes": ["1:yes", "2:no"]}


@pytest.fixture
def read(tmp_path):
    def read(document, known=("1", "2", "3", "4")):
        path = tmp_path / "relations.json"
        path.write_text(json.dumps(document))
        return read_relations(path, known)

    return read


def test_what_is_written_is_read_back_whole(read):
    relations = discover([win("1", HOME), spread("2", HOME, 2), total("3", 4), both_score("4")])
    assert any(relation.cancellation_differs for relation in relations)
    assert read({"relations": [relation_to_json(relation) for relation in relations]}) == relations


def test_a_persons_relation_is_trusted_unless_it_says_otherwise_and_a_models_is_not(read):
    relations = read([GOOD, GOOD | {"trusted": False}, GOOD | {"basis": "model"}])
    assert [relation.trusted for relation in relations] == [True, False, False]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"outcomes": ["1:yes", "9:yes"]}, "Unknown market '9'"),
        ({"outcomes": ["1:yes", "2:maybe"]}, "'2:maybe' is not an outcome"),
        ({"outcomes": ["1:yes", 2]}, "2 is not an outcome"),
        ({"outcomes": ["1:yes", "1:no"]}, "Market 1 appears 2 times"),
        ({"outcomes": ["1:yes", "2:yes", "3:yes"]}, "exactly two outcomes, not 3"),
        ({"kind": "at_most_one", "outcomes": []}, "two or more outcomes, not 0"),
        ({"outcomes": "1:yes"}, "a list of"),
        ({"kind": "causes"}, "'causes' is not a kind"),
        ({"basis": "hunch"}, "'hunch' is not a basis"),
        ({"trusted": "false"}, "must be true or false"),
        ({"if_cancelled": ["0.5"]}, "one payout for each"),
        ({"if_cancelled": ["NaN", "1"]}, "from 0 to 1"),
        ({"if_cancelled": [2, 1]}, "from 0 to 1"),
    ],
)
def test_a_faulty_relation_is_named_with_its_fault(read, change, message):
    with pytest.raises(DutchbookError, match=f"relation 2: .*{message}"):
        read({"relations": [GOOD, GOOD | change]})


def test_a_file_of_something_else_is_refused(read):
    with pytest.raises(DutchbookError, match="not a relations file"):
        read({"events": []})


@pytest.mark.parametrize(
    ("key", "meant"),
    [
        ("Trusted", "trusted"),
        ("trust", "trusted"),
        ("untrusted", "trusted"),
        ("BASIS", "basis"),
        ("ifCanceled", "if_cancelled"),
    ],
)
def test_a_misspelt_field_is_refused_and_a_note_is_not(read, key, meant):
    assert read([GOOD | {"note": "Checked in March.", "id": 7}])
    with pytest.raises(DutchbookError, match=f"relation 1: '{key}' is not a field.*{meant}"):
        read([GOOD | {key: False}])


def test_a_file_holds_one_value_in_any_encoding(tmp_path):
    file = tmp_path / "relations.json"
    file.write_bytes(json.dumps([GOOD | {"reason": "Déjà vu."}], ensure_ascii=False).encode("utf-16"))
    assert [relation.reason for relation in read_relations(file, "12")] == ["Déjà vu."]
    file.write_bytes(b"[] []")
    with pytest.raises(DutchbookError, match="2 JSON values"):
        read_relations(file, "12")


def test_a_reason_cannot_steer_the_terminal(read):
    [relation] = read([GOOD | {"reason": "\x1b[2J\u202e\ud83d" + "x" * 100_000}])
    assert relation.reason == "\ufffd[2J\ufffd\ufffd" + "x" * 993 + "…"
