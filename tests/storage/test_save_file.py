import json
from dataclasses import replace
from datetime import UTC, datetime
from itertools import islice, product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from storyforge.errors import SaveFormatError
from storyforge.service import MAX_PAGE_COUNT
from storyforge.storage.documents import MAX_FILE_BYTES
from storyforge.storage.save_file import encode_save, read_save
from storyforge.story.state import PATH_ALPHABET, Setup
from tests.storage.factories import (
    VERSION_1_PATH,
    VERSION_2_PATH,
    make_story,
    read_document_as_save,
    read_json,
    write_save,
)

PLAYED = datetime(2027, 1, 1, tzinfo=UTC)
# Includes lone surrogates, which a file name that is not UTF-8 decodes to.
ANY_TEXT = st.text(st.characters() | st.sampled_from(" \udc80/{"))


@given(st.lists(st.text("012", max_size=3), max_size=3), st.integers(), ANY_TEXT, ANY_TEXT)
def test_read_save_returns_what_encode_save_wrote(tmp_path, paths, seed, theme, text):
    expected = make_story(
        *paths, setup=Setup(4, 2, text), text=text, seed=seed, theme=theme, played=PLAYED
    )
    write_save(tmp_path / "a.json", expected)
    assert read_save(tmp_path / "a.json") == expected


def test_encode_save_reproduces_version_2_fixture():
    assert json.loads(encode_save(read_save(VERSION_2_PATH))) == read_json(VERSION_2_PATH)


def test_read_save_restores_version_2_fields():
    story = read_save(VERSION_2_PATH)
    typed_choice = story.get_choices_taken(story.finished_at)[1]
    assert (typed_choice.origin, typed_choice.fact.entity.name) == ("typed", "the kind cow")
    assert story.setup.companions[0].name == "Biscuit"
    assert story.plan.steps[1].alternatives[0].slots["sleeper"].default == "the old pig"
    assert story.page(story.finished_at).ending == "helped"


@pytest.mark.parametrize("fields", [{"at": "22"}, {"id": "../x"}, {"finished_at": "0"}])
def test_encode_save_rejects_story_that_could_not_be_read(fields):
    with pytest.raises(SaveFormatError) as raised:
        encode_save(replace(make_story("0", played=PLAYED), **fields))
    assert raised.value.details["field"] == f"story.{next(iter(fields))}"


def test_encode_save_fits_max_page_count_with_max_choices():
    page = read_save(VERSION_2_PATH).page("03")
    page = replace(page, choices=page.choices[:1] * len(PATH_ALPHABET), scene=page.scene * 6)
    paths = ("".join(path) for depth in range(3) for path in product(PATH_ALPHABET, repeat=depth))
    pages = tuple(replace(page, path=path) for path in islice(paths, MAX_PAGE_COUNT))
    assert len(encode_save(replace(make_story(played=PLAYED), pages=pages))) < MAX_FILE_BYTES


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_read_save_ignores_bom_crlf_and_indentation(tmp_path, encoding):
    text = json.dumps(read_json(VERSION_1_PATH), indent="\t", ensure_ascii=False)
    (tmp_path / "a.json").write_bytes(f"\n{text}\n\n".replace("\n", "\r\n").encode(encoding))
    assert read_save(tmp_path / "a.json") == read_save(VERSION_1_PATH)


@pytest.mark.parametrize(
    ("data", "expected_key", "expected_details"),
    [
        (b"", "save-damaged", {}),
        (b'{"shopping": ["milk"]}', "save-damaged", {}),
        (b"[" * 100_000 + b"]" * 100_000, "save-damaged", {}),
        (b'{\n"storyforge": 2\n"story": {}}', "save-syntax", {"line": 3}),
        (b'{\n"storyforge": "Zo\xeb"}', "save-syntax", {"line": 2}),
        (b"\xff\xfe\x00", "save-syntax", {"line": 1}),
        (b'{"storyforge": "2"}', "save-field", {"field": "storyforge"}),
        (b'{"storyforge": 1, "tale": {}}', "save-field", {"field": "story"}),
        (b'{"storyforge": 3, "tale": {}}', "save-newer", {}),
        (b" " * (MAX_FILE_BYTES + 1), "save-large", {}),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_read_save_names_cause_of_malformed_file(tmp_path, data, expected_key, expected_details):
    (tmp_path / "a.json").write_bytes(data)
    with pytest.raises(SaveFormatError, match=expected_key) as raised:
        read_save(tmp_path / "a.json")
    assert raised.value.details == {"file": "a.json", **expected_details}


@pytest.mark.parametrize("source_path", [VERSION_1_PATH, VERSION_2_PATH], ids=["v1", "v2"])
@pytest.mark.parametrize(
    ("keys", "value", "expected_field"),
    [
        (["seed"], "7", "story.seed"),
        (["id"], "../x", "story.id"),
        (["at"], "555", "story.at"),
        (["played"], "last night", "story.played"),
        (["wrold"], "a farm", "story.wrold"),
        (["hero", "gender"], "shee", "story.hero.gender"),
        (["plan", "title"], "{heor} and the Pumpkin", "story.plan.title"),
        (["pages", 1, "path"], "7", "story.pages[1].path"),
        (["pages", 1, "choices", 0, "label"], None, "story.pages[1].choices[0].label"),
    ],
)
def test_read_save_names_invalid_field(tmp_path, source_path, keys, value, expected_field):
    document = read_json(source_path)
    container = document["story"]
    for key in keys[:-1]:
        container = container[key]
    container[keys[-1]] = value
    with pytest.raises(SaveFormatError, match="save-field") as raised:
        read_document_as_save(document, tmp_path)
    assert raised.value.details["field"] == expected_field
