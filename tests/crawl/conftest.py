import json
import shutil
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.site import Site


@pytest.fixture
def other_site():
    with closing(Site()) as site:
        yield site


@pytest.fixture
def own_components(workspace):
    """Makes the home a Scrapy project with components.py in it, and gives the options that set settings."""
    shutil.copy(Path(__file__).with_name("components.py"), workspace.path)
    (workspace.path / "scrapy.cfg").write_text("[settings]\ndefault = wmspider.settings\n")
    del workspace.env["SCRAPY_SETTINGS_MODULE"]
    return lambda **settings: [
        f"-s{name}={value if isinstance(value, str) else json.dumps(value)}"
        for name, value in settings.items()
    ]
