"""The keys and types of the current save format. docs/saves.md describes them.

Each record is read from the attributes of its `runtime_class` and converts back to it. A change to
a record is a change of format and needs a migration; a change to a runtime class is not.
"""

from datetime import UTC, datetime
from typing import Annotated, Any, ClassVar, Literal

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, StrictBool, StrictInt

from storyforge.story import kit, state

type Gender = Literal["he", "she"]
type Category = Literal["creature", "thing"]
type Lines = tuple[str, ...]
type Counter = Annotated[StrictInt, Field(ge=0)]
type MomentCount = Annotated[StrictInt, Field(ge=state.MOMENT_RANGE[0], le=state.MOMENT_RANGE[-1])]
type ChoiceCount = Annotated[StrictInt, Field(ge=state.CHOICE_RANGE[0], le=state.CHOICE_RANGE[-1])]
type Timestamp = Annotated[
    AwareDatetime, Field(gt=datetime(1969, 1, 1, tzinfo=UTC), lt=datetime(9000, 1, 1, tzinfo=UTC))
]
# An id names a file and a media directory, so it must not contain a path separator.
ID_PATTERN = "[0-9a-f]{8,32}"
type Identifier = Annotated[str, Field(pattern=f"^{ID_PATTERN}$")]


class Record(BaseModel):
    # An unknown key is probably a misspelled one, and ignoring it would drop it at the next write.
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)
    runtime_class: ClassVar[type[Any]]

    def to_runtime(self) -> Any:
        fields = {key: _convert_to_runtime(value) for key, value in vars(self).items()}
        return self.runtime_class(**fields)


def _convert_to_runtime(value: object) -> object:
    # Strings are most values, and an instance check against a pydantic class is slow.
    if isinstance(value, str):
        return value
    if isinstance(value, tuple):
        return tuple(map(_convert_to_runtime, value))
    if isinstance(value, dict):
        return {key: _convert_to_runtime(item) for key, item in value.items()}
    return value.to_runtime() if isinstance(value, Record) else value


class CompanionRecord(Record):
    runtime_class = state.Companion
    name: str
    kind: str
    gender: Gender


class SetupRecord(Record):
    runtime_class = state.Setup
    moments: MomentCount
    choices: ChoiceCount
    name: str
    gender: Gender | None
    companions: tuple[CompanionRecord, ...] = ()
    profile_id: str = ""


class HeroRecord(Record):
    runtime_class = state.Hero
    name: str
    kind: str
    gender: Gender


class EntityRecord(Record):
    runtime_class = state.Entity
    category: Category
    forms: dict[str, str]
    emoji: str
    gender: Gender | None
    is_plural: StrictBool


class ThemeCardRecord(Record):
    runtime_class = state.ThemeCard
    title: str
    emoji: str


class SlotRecord(Record):
    runtime_class = kit.Slot
    category: Category
    description: str
    default: str


class SceneRecord(Record):
    runtime_class = kit.Scene
    text: Lines
    question: str
    ideas: Lines
    result: str
    after: Lines
    slots: dict[str, SlotRecord] = {}


class OptionRecord(Record):
    runtime_class = kit.Option
    emoji: str
    label: str
    forms: dict[str, str]
    outcome: Lines
    recall: str
    cheer: str
    gender: Gender | None
    scenes: tuple[SceneRecord, ...]


class StepRecord(Record):
    runtime_class = state.Step
    kind: Literal["thing", "friend", "place", "scene", "local", "hardest"]
    scene: SceneRecord | None
    options: tuple[OptionRecord, ...]
    index: Counter
    alternatives: tuple[SceneRecord, ...] = ()


class PlanRecord(Record):
    runtime_class = state.Plan
    title: str
    wish: str
    refrain: str
    opening: Lines
    steps: tuple[StepRecord, ...]
    ending: tuple[str, str]
    endings: dict[str, Lines] = {}


class FactRecord(Record):
    runtime_class = state.Fact
    kind: Literal["thing", "friend", "place", "deed"]
    text: str
    approach: str = ""
    entity: EntityRecord | None = None


class ChoiceRecord(Record):
    runtime_class = state.Choice
    label: str
    emoji: str
    fact: FactRecord
    model_words: Counter
    origin: Literal["authored", "model", "typed"]
    set_index: Counter = 0


class PageRecord(Record):
    runtime_class = state.Page
    path: str
    outcome: Lines
    scene: Lines
    question: str
    choices: tuple[ChoiceRecord, ...]
    model_words: Counter
    fallback: StrictBool
    entities: dict[str, EntityRecord] = {}
    ending: str = ""


class StoryRecord(Record):
    runtime_class = state.Story
    id: Identifier
    language: str
    theme: str
    theme_card: ThemeCardRecord
    seed: StrictInt
    setup: SetupRecord
    idea: str = ""
    parent_id: str = ""
    hero: HeroRecord
    world: str
    entities: dict[str, EntityRecord] = {}
    plan: PlanRecord
    pages: tuple[PageRecord, ...]
    at: str
    finished_at: str | None
    revision: Counter
    order: Counter
    played: Timestamp


class SaveRecord(Record):
    storyforge: StrictInt
    story: StoryRecord
