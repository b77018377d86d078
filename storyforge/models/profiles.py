"""What differs between model families, keyed by a GGUF's `general.architecture`."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class ModelProfile:
    # Appended to the system message before the chat template renders it.
    system_suffix: str = ""


MODEL_PROFILES = {
    # Without the flag the template inserts today's date, which defeats prefix caching and seeds.
    "smollm3": ModelProfile(system_suffix=" /system_override"),
}


def get_model_profile(architecture: str) -> ModelProfile:
    return MODEL_PROFILES.get(architecture, ModelProfile())
