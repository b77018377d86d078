"""The models that generation runs: the story model and the guard's classifier."""

from contextlib import ExitStack, closing
from dataclasses import dataclass

from storyforge.config import Settings
from storyforge.errors import ModelError
from storyforge.inference.loader import load_language_model
from storyforge.inference.protocol import LanguageModel
from storyforge.models.progress import ProgressCallback
from storyforge.safety.classifier import load_safety_classifier
from storyforge.safety.protocol import SafetyClassifier


@dataclass(frozen=True, slots=True)
class ModelBundle:
    """Without `classifier`, stories use authored lines only, and `classifier_error` says why."""

    language_model: LanguageModel
    classifier: SafetyClassifier | None
    classifier_error: ModelError | None = None

    def close(self) -> None:
        self.language_model.close()
        if self.classifier:
            self.classifier.close()


def load_model_bundle(settings: Settings, report_progress: ProgressCallback) -> ModelBundle:
    with ExitStack() as resources:
        model = resources.enter_context(closing(load_language_model(settings, report_progress)))
        try:
            bundle = ModelBundle(model, load_safety_classifier(settings, report_progress))
        except ModelError as error:
            bundle = ModelBundle(model, None, error)
        resources.pop_all()
    return bundle
