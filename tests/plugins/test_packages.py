import sys

import pytest

from storyforge.errors import InputError, PluginError
from storyforge.plugins.packages import PackageManager, get_download_bytes, get_source_directory

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the fake Python is a shell script")


def create_fake_python(directory, script):
    path = directory / "python"
    path.write_text(f'#!/bin/sh\necho "$@" >> "$0.log"\n{script}\n')
    path.chmod(0o700)
    return str(path)


def test_install_plugin_passes_directory_and_sums_progress(tmp_path):
    fifth = get_download_bytes("narrator") // 5
    script = f"echo Progress 0 of 9; echo noise; echo Progress {fifth} of 9"
    fractions = []

    PackageManager(create_fake_python(tmp_path, script)).install_plugin(
        "narrator", fractions.append
    )

    install, download = (tmp_path / "python.log").read_text().splitlines()
    assert install.endswith(f"install --progress-bar=raw {get_source_directory('narrator')}")
    assert download.endswith("storyforge.plugins.resources narrator")
    assert fractions == pytest.approx([0, 0.2, 0.2, 0.4])


def test_install_plugin_raises_with_last_output_line(tmp_path):
    python = create_fake_python(tmp_path, "echo first; echo No space left >&2; echo; exit 1")

    with pytest.raises(PluginError) as raised:
        PackageManager(python).install_plugin("exporter", print)

    assert raised.value.details == {"name": "exporter", "why": "No space left"}


@pytest.mark.parametrize("name", ["", "requests", "../narrator", "--upgrade"])
def test_package_manager_refuses_unknown_name(tmp_path, name):
    packages = PackageManager(create_fake_python(tmp_path, ""))

    with pytest.raises(InputError, match="plugin-unknown"):
        packages.install_plugin(name, print)
    with pytest.raises(InputError, match="plugin-unknown"):
        packages.uninstall_plugin(name)
    assert not (tmp_path / "python.log").exists()
