from dataclasses import fields

import pytest

from storyforge.storage import schema
from storyforge.storage.profiles import ProfileRecord

RECORD_CLASSES = [c for c in schema.Record.__subclasses__() if hasattr(c, "runtime_class")]


@pytest.mark.parametrize("record_class", dict.fromkeys([*RECORD_CLASSES, ProfileRecord]).keys())
def test_record_has_a_key_for_every_runtime_field(record_class):
    expected = {field.name for field in fields(record_class.runtime_class)}
    assert set(record_class.model_fields) == expected
