"""Generates instances of our pydantic models from their JSON Schemas, so that a new field is covered unasked."""

from hypothesis import strategies as st

TEXT = st.text(max_size=12)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers(-(2**53), 2**53) | st.floats(allow_nan=False, allow_infinity=False) | TEXT,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(TEXT, inner, max_size=2),
    max_leaves=4,
)


def documents(schema, by_name=None):
    """JSON values that fit `schema`. `by_name` has strategies for fields with rules that it can't state."""
    by_name = by_name or {}

    def build(node):
        if "$ref" in node:
            return build(schema["$defs"][node["$ref"].rpartition("/")[2]])
        if "properties" in node and node.get("title") in by_name:
            return by_name[node["title"]]
        if "const" in node or "enum" in node:
            return st.sampled_from(node.get("enum") or [node["const"]])
        if branches := node.get("anyOf") or node.get("oneOf"):
            return st.one_of([build(branch) for branch in branches])
        return KINDS.get(node.get("type"), lambda *_: JSON)(node, build)

    def of_object(node, build):
        if "properties" not in node:
            values = node.get("additionalProperties")
            return st.dictionaries(TEXT, build(values) if isinstance(values, dict) else JSON, max_size=2)
        fields = {
            name: by_name.get(f"{node.get('title')}.{name}", by_name.get(name, build(field)))
            for name, field in node["properties"].items()
        }
        required = {*node.get("required", ()), "kind", "url"}
        return st.fixed_dictionaries(
            {name: fields[name] for name in fields if name in required},
            optional={name: fields[name] for name in fields if name not in required},
        )

    KINDS = {**SCALARS, "object": of_object}
    return build(schema)


def of_array(node, build):
    if "prefixItems" in node:
        return st.tuples(*map(build, node["prefixItems"])).map(list)
    return st.lists(build(node.get("items", {})), min_size=node.get("minItems", 0), max_size=2)


def of_string(node, _):
    if node.get("format") == "date-time" or "T(" in node.get("pattern", ""):
        return st.datetimes().map(lambda moment: moment.isoformat() + "Z")
    if node.get("format") == "duration":
        return st.integers(1, 10**6).map("PT{}S".format)
    if node.get("format") == "uri":
        return st.sampled_from(["about:blank", "https://fähre.example/a b", " HTTP://[::1]:80 "])
    if node.get("format") == "base64url":
        return st.sampled_from(["", "_9j_4A==", "iVBORw0KGgo="])
    if "pattern" in node:
        return st.from_regex(node["pattern"], fullmatch=True, alphabet="0123456789abcdefABCDEFé")
    least = 16 if node.get("minLength") == 8 else node.get("minLength", 0)
    return st.text(min_size=least, max_size=least + 12)


def bounds(node):
    low = node.get("minimum", node.get("ge", node.get("exclusiveMinimum", -(2**53) - 1) + 1))
    return low, node.get("maximum", 2**53)


SCALARS = {
    "array": of_array,
    "string": of_string,
    "integer": lambda node, _: st.integers(*map(int, bounds(node))),
    "number": lambda node, _: st.floats(*bounds(node)),
    "boolean": lambda *_: st.booleans(),
    "null": lambda *_: st.none(),
}
