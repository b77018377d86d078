import ntpath

import pytest
from hypothesis import given
from hypothesis import strategies as st

from storyforge.hooks import File
from storyforge.plugins.media import MediaStore, sanitize_file_name

MEDIA_ID = "story." + "a" * 32


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("Con.pdf", "_Con.pdf"),
        ("nul .tar.gz", "_nul .tar.gz"),
        ("COM1", "_COM1"),
        ("Connie.pdf", "Connie.pdf"),
        ("../../x.png", "_.._x.png"),
        (".pdf", "_.pdf"),
        ("Who? Me: A.J..epub", "Who_ Me_ A.J.epub"),
        ("प्रिया マリー・アン.pdf", "प्रिया マリー・アン.pdf"),
        ("あ" * 100 + ".pdf", "あ" * 40 + ".pdf"),
    ],
)
def test_sanitize_file_name_returns_expected_name(name, expected):
    assert sanitize_file_name(name) == expected


@given(st.text("con1.:/\\ ?*\x00\nあ\u202e"))
def test_sanitize_file_name_is_valid_on_windows(name):
    result = sanitize_file_name(name)

    assert not ntpath.isreserved(result)
    assert ntpath.basename(result) == result
    assert result[0] != "."
    assert len(result.encode()) < 255


@pytest.mark.parametrize("media_id", ["", "story", "story.*", f"../{MEDIA_ID}", MEDIA_ID + "\n"])
def test_find_path_rejects_malformed_id(tmp_path, media_id):
    store = MediaStore(tmp_path)
    store.save_result(MEDIA_ID, File("a.png", b"data"))

    assert store.find_path(media_id) is None
    assert store.find_path(MEDIA_ID).read_bytes() == b"data"
