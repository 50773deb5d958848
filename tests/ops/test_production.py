import pytest

from agents.errors import DutchbookError
from project.home import Home
from project.production import require_safe

SAFE = {"address": "https://desk.example.com", "secret_key": "abcdefghij" * 5, "redis_url": "redis://:pw@r"}


@pytest.fixture
def home(new_desk):
    home = Home(new_desk.home)
    home.prepare()
    return home


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"address": None}, "DUTCHBOOK_URL"),
        ({"address": "http://desk.example.com"}, "DUTCHBOOK_URL"),
        ({"secret_key": "short"}, "DUTCHBOOK_SECRET_KEY"),
        ({"secret_key": "x" * 60}, "DUTCHBOOK_SECRET_KEY"),
        ({"redis_url": "redis://localhost"}, "REDIS_URL"),
    ],
)
def test_an_unsafe_setting_is_named(home, change, named):
    require_safe(home, **SAFE)
    with pytest.raises(DutchbookError, match=named):
        require_safe(home, **SAFE | change)


def test_settings_that_others_can_read_are_unsafe(home):
    home.env_file.chmod(0o644)
    with pytest.raises(DutchbookError, match="chmod"):
        require_safe(home, **SAFE)


def test_production_refuses_to_start_until_it_passes_djangos_deployment_checks(new_desk, home):
    new_desk.environment["DUTCHBOOK_PRODUCTION"] = "true"
    assert "this is not safe" in new_desk.command("up", "--port", new_desk.port, check=False).stderr
    new_desk.environment["DUTCHBOOK_URL"] = SAFE["address"]
    new_desk.command("check", "--deploy", "--fail-level", "WARNING")
