"""The narrator plug-in. This module imports no speech library: a subprocess synthesises."""

import atexit
from collections.abc import Callable

from storyforge.hooks import Speech, hookimpl
from storyforge_narrator.client import SynthesisClient
from storyforge_narrator.voice import LANGUAGE, MODEL_FILE_NAME, get_voice_directory

_client = SynthesisClient()
atexit.register(_client.close)


@hookimpl
def speak(text: str, language: str) -> Speech | None:
    if language.partition("_")[0] != LANGUAGE or not any(map(str.isalnum, text)):
        return None
    return _client.synthesize_speech(text)


@hookimpl
def has_resources() -> bool:
    return (get_voice_directory() / MODEL_FILE_NAME).is_file()


@hookimpl
def download_resources(report_bytes: Callable[[int], None]) -> None:
    from storyforge_narrator.download import ensure_voice

    ensure_voice(get_voice_directory(), report_bytes)
