"""Holds JSON documents against the protocol's schema.

usage: validate.py SCHEMA [message|reply|invalid DOCUMENT]...
"""

import json
import sys
from pathlib import Path

from jsonschema import Draft202012Validator


def conforms(definitions: dict[str, object], kind: str, text: str) -> bool:
    try:
        document = json.loads(text)
    except ValueError:
        return False
    schema = {"$defs": definitions, "$ref": f"#/$defs/{kind}"}
    return bool(Draft202012Validator(schema).is_valid(document))


def main(schema_path: str, arguments: list[str]) -> int:
    schema = json.loads(Path(schema_path).read_text(encoding="utf-8"))
    Draft202012Validator.check_schema(schema)
    failures = 0
    for kind, text in zip(arguments[::2], arguments[1::2]):
        should = kind != "invalid"
        if conforms(schema["$defs"], kind if should else "message", text) != should:
            print(f"expected the schema to find this {kind}: {text}", file=sys.stderr)
            failures += 1
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], sys.argv[2:]))
