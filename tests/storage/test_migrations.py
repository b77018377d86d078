import json

import pytest

from storyforge.storage.migrations import FORMAT_VERSION
from storyforge.storage.save_file import encode_save, read_save
from tests.conftest import FIXTURES
from tests.storage.factories import VERSION_1_PATH, read_document_as_save, read_json


def assert_contains(actual, expected):
    """Assert that `actual` equals `expected`, apart from additional object keys."""
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert_contains(actual[key], value)
    elif isinstance(expected, list):
        for actual_item, expected_item in zip(actual, expected, strict=True):
            assert_contains(actual_item, expected_item)
    else:
        assert actual == expected


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_migrate_save_keeps_every_value_of_each_fixture(version):
    path = FIXTURES / f"save-version-{version}.json"
    expected = read_json(path)["story"]
    del expected["order"], expected["played"]
    assert_contains(json.loads(encode_save(read_save(path)))["story"], expected)


def test_migrate_version_1_derives_order_and_choice_origin():
    story = read_save(VERSION_1_PATH)
    assert story.order == round(story.played.timestamp() * 1e6)
    assert [page.choices[0].origin for page in story.pages[:2]] == ["authored", "model"]
    assert story.finished_at is None


@pytest.mark.parametrize(("at", "expected"), [("011000", "011000"), ("01", "011001")])
def test_migrate_version_1_derives_finished_at_from_final_pages(tmp_path, at, expected):
    document = read_json(VERSION_1_PATH)
    pages = document["story"]["pages"]
    pages += [pages[-1] | {"path": path} for path in ("0110", "01100")]
    pages += [pages[-1] | {"path": path, "choices": []} for path in ("011000", "011001")]
    document["story"]["at"] = at
    assert read_document_as_save(document, tmp_path).finished_at == expected
