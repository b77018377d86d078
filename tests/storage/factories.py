"""Stories for storage tests, built without a model."""

import json
from dataclasses import replace

from storyforge.storage.directory import generate_story_id
from storyforge.storage.save_file import encode_save, read_save
from storyforge.story.kit import Scene
from storyforge.story.state import (
    Choice,
    Fact,
    Hero,
    Page,
    Plan,
    Setup,
    Step,
    Story,
    open_page,
)
from tests.conftest import FIXTURES

VERSION_1_PATH = FIXTURES / "save-version-1.json"
VERSION_2_PATH = FIXTURES / "save-version-2.json"
STEP = Step("scene", Scene(("A gate was shut.",), "What now?"))


def make_choice(label, **fields):
    return Choice(label, "⭐", Fact("deed", label), **fields)


def make_story(*paths, title="{hero} and the Gate", setup=None, text="Hello.", **fields):
    """Return a story that has visited each of `paths`. A final page's ending is its path."""
    setup = setup or Setup(4, 2)
    plan = Plan(title, "to get home", "La!", (), (STEP,) * (setup.moments - 1), ("The", "End"))
    hero = Hero(setup.name or "Pip", "a fox", "she")
    story = Story(generate_story_id(), "en", "fox", 1, setup, hero, "a farm", plan)
    return visit_paths(replace(story, **fields), "", *paths, text=text)


def visit_paths(story, *paths, text="Hello."):
    for path in (target[:depth] for target in paths for depth in range(len(target) + 1)):
        is_final = story.is_final_path(path)
        choices = () if is_final else tuple(make_choice(f"Go {n}") for n in range(3))
        page = Page(path, (text,), (), "", choices, ending=path if is_final else "")
        story = open_page(story, page)
    return story


def read_json(path):
    return json.loads(path.read_bytes())


def write_save(path, story):
    path.write_bytes(encode_save(story))


def read_document_as_save(document, directory):
    (directory / "a.json").write_text(json.dumps(document))
    return read_save(directory / "a.json")


def get_paths(story):
    return {page.path for page in story.pages}


def list_ids(summaries):
    return [summary.id for summary in summaries]
