import pytest
from jsonschema import Draft202012Validator

from dsh_plan.schemas import schema, validator
from tests.support.backlogs import issue, plan_of, touching


def small_plan():
    return plan_of(touching(1, "a.py"), touching(2, "a.py", blocked_by=[1]), issue(3, labels=["question"])).to_json()


def test_the_schema_is_a_valid_one():
    assert Draft202012Validator(Draft202012Validator.META_SCHEMA).is_valid(schema("plan"))


def test_an_empty_backlog_that_was_never_synced_has_a_valid_plan():
    document = plan_of(synced_at=None).to_json()
    assert (document["workPackages"], document["notes"]) == ([], [])
    assert validator("plan").is_valid(document)


def test_the_schema_admits_new_keys_kinds_and_reasons():
    document = small_plan() | {"later": 1, "warnings": [{"kind": "later", "message": "Something new."}]}
    document["workPackages"][0]["rationale"].append({"kind": "later", "weight": 2})
    document["needsHuman"][0]["reason"] = "later"
    assert validator("plan").is_valid(document)


@pytest.mark.parametrize(
    "change", [{"status": "soon"}, {"id": "1-2"}, {"issues": []}, {"rationale": [{"kind": "files-overlap"}]}]
)
def test_the_schema_refuses_a_malformed_package(change):
    document = small_plan()
    document["workPackages"][0] |= change
    assert not validator("plan").is_valid(document)


def test_the_summary_counts_what_the_plan_had_to_go_by():
    assert small_plan()["summary"] == {
        "issues": 3,
        "packages": {"in_progress": 0, "done": 0, "ready": 1, "blocked": 0},
        "needsHuman": {"held-by-label": 1},
        "withPriority": 0,
        "withBlock": 2,
        "withDependency": 1,
    }


def test_a_note_names_only_what_few_issues_give():
    (note,) = small_plan()["notes"]
    assert note == "To sharpen the plan, add priority labels."
