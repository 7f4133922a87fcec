"""`vectors.json` holds the verdicts and outputs of the protocol's own Zod schemas."""

import json
from pathlib import Path

import jsonschema
import pytest

from aci_sdk import ProtocolError, protocol

VECTORS = json.loads(Path(__file__).with_name("vectors.json").read_bytes())
each_vector = pytest.mark.parametrize("vector", VECTORS, ids=lambda v: f"{v['schema']}: {v['note']}")


def assert_agrees(result, vector):
    assert result.success == vector["valid"]
    if vector["valid"]:
        assert result.data.to_wire() == vector["output"]
    else:
        assert {issue.path for issue in result.error.issues} == set(map(tuple, vector["error_paths"]))


@each_vector
def test_json_text_gets_zods_verdict_and_output(vector):
    assert_agrees(getattr(protocol, vector["schema"]).safe_parse(json.dumps(vector["input"])), vector)


def test_python_values_get_zods_verdict_and_output():
    for vector in VECTORS:
        # A string given to an object's schema is read as JSON text, which the test above covers.
        if vector["note"] != "JSON text instead of an object":
            assert_agrees(getattr(protocol, vector["schema"]).safe_parse(vector["input"]), vector)


def test_json_schemas_accept_every_valid_document_and_refuse_nulls_and_gaps():
    for vector in VECTORS:
        validator = jsonschema.Draft202012Validator(getattr(protocol, vector["schema"]).json_schema())
        if vector["valid"]:
            validator.validate(vector["input"])
            validator.validate(vector["output"])
        elif "null" in vector["note"] or "empty object" in vector["note"]:
            assert not validator.is_valid(vector["input"]), vector["note"]


def test_an_error_names_the_path():
    document = next(v["input"] for v in VECTORS if v["note"] == "error inside the second ref")
    with pytest.raises(ProtocolError, match=r"BrowserObservation: refs\[1\]\.name: Field required"):
        protocol.BrowserObservation.parse(document)


def test_an_error_at_a_step_still_names_the_field():
    document = next(v["input"] for v in VECTORS if v["note"] == "union: bad status is reported at the step")
    with pytest.raises(ProtocolError, match=r"steps\[0\]: not a valid step \(status: "):
        protocol.BrowserTrajectory.parse(document)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(encoding):
    text = '{"runId": "é",\r\n "surfaceInstanceId": "s", "afterSequence": 7}\r\n'
    assert protocol.ResumeCursor.parse(text.encode(encoding)).run_id == "é"


@pytest.mark.parametrize("text", ['{"runId": }', "", '{"afterSequence": NaN}', "[" * 100_000, b"\xff{}"], ids=len)
def test_broken_json_is_a_protocol_error(text):
    assert "not valid JSON" in str(protocol.ResumeCursor.safe_parse(text).error)


def test_python_code_builds_documents_in_snake_case():
    cursor = protocol.ResumeCursor(run_id="r", surface_instance_id="s", after_sequence=1, lease_epoch=None)
    assert cursor.to_wire() == {"runId": "r", "surfaceInstanceId": "s", "afterSequence": 1}
