"""What `status` needs of HANDOFF.json. Many projects hold one, and pydantic's core loads far faster than its models."""

from pydantic_core import SchemaValidator, core_schema

from gsd_tui.layouts.json_text import checked
from gsd_tui.markdown.frontmatter import flattened
from gsd_tui.model.project import Handoff

_FIELDS = {
    "phase": core_schema.nullable_schema(core_schema.str_schema(coerce_numbers_to_str=True)),
    "next_action": core_schema.any_schema(),
}
_HEAD = SchemaValidator(
    core_schema.typed_dict_schema(
        {name: core_schema.typed_dict_field(schema, required=False) for name, schema in _FIELDS.items()}
    )
)


def handoff(text: str, path: str) -> Handoff:
    found = checked(_HEAD.validate_json, text, path)
    return Handoff(path, found.get("phase"), flattened(found.get("next_action") or ""))
