"""The plain approach, as the baseline: one chat completion for each page, answered as JSON.

python -m benchmarks.plain THEME MOMENTS CHOICES SEED PAGE_COUNT prints the first PAGE_COUNT pages.
"""

import json
import sys
import time
from random import Random
from typing import Any

from llama_cpp import Llama

from benchmarks.common import StoryJson
from storyforge.config import read_settings
from storyforge.i18n.catalog import Catalog
from storyforge.inference.loader import count_usable_cores, ensure_language_model
from storyforge.models.profiles import get_model_profile

MAX_TOKENS = 512
# The keys are described in prose: given a JSON example, the model repeats its placeholders.
PROMPT_TEMPLATE = """Theme: {theme}
Hero: {hero}
World: {world}
Facts: {facts}
Story so far: {history}
The child chose: {choice}

Write moment {moment} of {moments}. {task}
Answer in JSON. Under "text", tell this moment of the story in 2 to 4 sentences. Under "hero" and \
"world", name the hero and the place. List anything to remember under "new_facts", and the choices \
under "choices"."""
CONTINUE_TASK = "Then offer exactly {choices} different short choices of what to do next."
FINAL_TASK = "This is the last moment: give the story a happy ending, and no choices."
STRING: dict[str, Any] = {"type": "string"}
STRINGS = {"type": "array", "items": STRING}
FIELDS = {"text": STRING, "hero": STRING, "world": STRING, "new_facts": STRINGS, "choices": STRINGS}
SCHEMA = {"type": "object", "properties": FIELDS, "required": list(FIELDS)}


def load_model(seed: int) -> Llama:
    settings = read_settings()
    path = ensure_language_model(settings, lambda _: None)
    thread_count = settings.n_threads or count_usable_cores()
    return Llama(
        str(path),
        n_ctx=4096,
        n_threads=thread_count,
        n_threads_batch=thread_count,
        seed=seed,
        verbose=False,
    )


def tell_story(theme: str, moments: int, choices: int, seed: int, page_count: int) -> StoryJson:
    catalog, rng, model = Catalog(), Random(seed), load_model(seed)
    profile = get_model_profile(model.metadata["general.architecture"])
    system_prompt = catalog.get_text("prompt.system") + profile.system_suffix
    state = {"hero": "not chosen yet", "world": "not chosen yet", "choice": "nothing yet"}
    facts: list[str] = []
    pages: list[dict[str, Any]] = []
    for moment in range(1, min(moments, page_count) + 1):
        prompt = PROMPT_TEMPLATE.format(
            theme=catalog.get_kit(theme).title,
            facts="; ".join(facts),
            history=" ".join(page["text"] for page in pages),
            moment=moment,
            moments=moments,
            task=FINAL_TASK if moment == moments else CONTINUE_TASK.format(choices=choices),
            **state,
        )
        start_time = time.perf_counter()
        completion: Any = model.create_chat_completion(
            [{"role": "system", "content": system_prompt}, {"role": "user", "content": prompt}],
            response_format={"type": "json_object", "schema": SCHEMA},
            temperature=0.7,
            max_tokens=MAX_TOKENS,
        )
        seconds = time.perf_counter() - start_time
        try:
            reply = json.loads(completion["choices"][0]["message"]["content"], strict=False)
        except ValueError:  # truncated at MAX_TOKENS
            reply = {"text": "", "new_facts": [], "choices": []}
        if not pages and reply["text"]:
            state |= {"hero": reply["hero"], "world": reply["world"]}
        facts += [fact for fact in reply["new_facts"] if fact not in facts]
        state["choice"] = rng.choice(reply["choices"] or ["to go on"])
        pages.append({"text": reply["text"], "choices": reply["choices"], "seconds": seconds})
    return {"theme": theme, "hero": state["hero"], "pages": pages}


if __name__ == "__main__":
    print(json.dumps(tell_story(sys.argv[1], *map(int, sys.argv[2:6]))))
