"""Resource paths: inside the package in a wheel, next to it in a checkout."""

from pathlib import Path

_PACKAGE_DIRECTORY = Path(__file__).parent
_IS_WHEEL = (_PACKAGE_DIRECTORY / "locales").is_dir()
RESOURCE_DIRECTORY = _PACKAGE_DIRECTORY if _IS_WHEEL else _PACKAGE_DIRECTORY.parent
LOCALES_DIRECTORY = RESOURCE_DIRECTORY / "locales"
ASSETS_DIRECTORY = RESOURCE_DIRECTORY / "assets"
STYLESHEET_PATH = RESOURCE_DIRECTORY / "styles.css"
