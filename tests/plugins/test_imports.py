import re

import pytest

from storyforge.plugins.packages import BUNDLED_NAMES, get_source_directory


@pytest.mark.parametrize("name", BUNDLED_NAMES)
def test_bundled_plugin_imports_only_hooks_from_core(name):
    paths = get_source_directory(name).rglob("*.py")
    source = "\n".join(path.read_text(encoding="utf-8") for path in paths)

    modules = re.findall(r"^\s*(?:from|import) (storyforge\b[\w.]*)", source, re.MULTILINE)

    assert set(modules) == {"storyforge.hooks"}
