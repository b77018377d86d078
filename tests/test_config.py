from pathlib import Path

import pytest

from storyforge.config import DEFAULT_CONTEXT_SIZE, read_settings
from storyforge.errors import InputError


def test_read_settings_treats_blank_variable_as_unset(monkeypatch):
    monkeypatch.setenv("N_CTX", " \r\n")
    monkeypatch.setenv("N_THREADS", "")

    settings = read_settings()

    assert (settings.n_ctx, settings.n_threads) == (DEFAULT_CONTEXT_SIZE, None)


@pytest.mark.parametrize(
    ("variable", "value"),
    [("N_CTX", "abc"), ("N_CTX", "256"), ("N_CTX", "32769"), ("N_THREADS", "0")],
)
def test_read_settings_rejects_invalid_number(monkeypatch, variable, value):
    monkeypatch.setenv(variable, value)

    with pytest.raises(InputError, match="bad-number") as caught:
        read_settings()

    assert (caught.value.details["name"], caught.value.details["value"]) == (variable, value)


def test_read_settings_raises_default_context_to_locale_minimum():
    assert read_settings(min_context_size=8192).n_ctx == 8192


def test_read_settings_prefers_flag_to_variables_and_variables_to_locale(monkeypatch):
    assert read_settings(locale_model="locale").model_name == "locale"
    monkeypatch.setenv("STORYFORGE_MODEL", "variable")
    monkeypatch.setenv("MODEL_FILE", "model.gguf")
    assert read_settings(locale_model="locale").model_name == "variable"

    settings = read_settings("flag", locale_model="locale")

    assert (settings.model_name, settings.model_file) == ("flag", "")


def test_read_settings_rejects_saves_path_that_is_a_file(saves):
    saves.touch()

    with pytest.raises(InputError, match="saves-not-folder"):
        read_settings()


def test_read_settings_keeps_tilde_that_names_no_user(monkeypatch):
    monkeypatch.setenv("STORYFORGE_SAVES", "~no-such-user")

    assert read_settings().saves_directory == Path.cwd() / "~no-such-user"
