import os

from storyforge.storage.files import find_unused_path, write_atomically


def test_write_atomically_retries_rename_on_permission_error(tmp_path, monkeypatch):
    rename, errors = os.replace, [PermissionError(), PermissionError()]

    def rename_when_unlocked(source, target):
        if errors:
            raise errors.pop()
        rename(source, target)

    monkeypatch.setattr(os, "replace", rename_when_unlocked)
    write_atomically(tmp_path / "a.json", b"1")
    assert (errors, (tmp_path / "a.json").read_bytes()) == ([], b"1")


def test_find_unused_path_skips_existing_files(tmp_path):
    (tmp_path / "a.json").touch()
    (tmp_path / "a-1.json").touch()
    assert find_unused_path(tmp_path, "a") == tmp_path / "a-2.json"
