import json

import jsonschema
import pytest
from hypothesis import given, settings, strategies as st

from aci_sdk import protocol
from tests.support.strategies import documents

SCHEMAS = [schema for name in protocol.__all__ if hasattr(schema := getattr(protocol, name), "safe_parse")]


def contains(whole, part):
    if isinstance(part, dict):
        return all(key in whole and contains(whole[key], value) for key, value in part.items())
    if isinstance(part, list):
        return len(whole) == len(part) and all(map(contains, whole, part))
    return whole == part


@pytest.mark.parametrize("schema", SCHEMAS, ids=lambda schema: schema.__name__)
def test_a_document_survives_a_round_trip_with_every_value(schema):
    described = schema.json_schema()
    jsonschema.Draft202012Validator.check_schema(described)

    @settings(max_examples=25)
    @given(documents(described), st.booleans())
    def round_trip(document, ascii_only):
        parsed = schema.parse(document)
        assert contains(parsed.to_wire(), document)
        assert schema.parse(json.dumps(parsed.to_wire(), ensure_ascii=ascii_only)) == parsed

    round_trip()


def test_a_null_under_an_unknown_key_of_an_input_schema_is_kept():
    unknown = {"default": None, "examples": [None, {"a": None}]}
    tool = protocol.SiteToolDescriptor.parse({"name": "a", "description": "b", "inputSchema": unknown})
    for wire in (tool.to_wire()["inputSchema"], tool.input_schema.to_wire()):
        assert wire.items() >= unknown.items()
