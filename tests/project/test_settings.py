import stat

import pytest

from agents.errors import DutchbookError
from project.environment import Environment, read_variables
from project.home import Home


@pytest.fixture
def home(tmp_path):
    home = Home(tmp_path / "home")
    home.prepare()
    return home


def test_a_new_home_is_private(home):
    assert [stat.S_IMODE(path.stat().st_mode) & 0o077 for path in (home.path, *home.path.iterdir())] == [
        0
    ] * 4


def test_preparing_again_keeps_the_key_and_the_settings(home):
    home.env_file.write_text("POLY_KILL_SWITCH=true")
    key = home.secret_key_file.read_text()
    home.prepare()
    assert (home.secret_key_file.read_text(), home.env_file.read_text()) == (key, "POLY_KILL_SWITCH=true")


def test_the_environment_wins_over_the_file(home, monkeypatch):
    home.env_file.write_text('POLY_MAX_ITERATIONS=3\n  POLY_KILL_SWITCH="Yes"\n')
    monkeypatch.setenv("POLY_MAX_ITERATIONS", "5")
    env = Environment(read_variables(home))
    assert env.whole_number("POLY_MAX_ITERATIONS") == 5
    assert env.flag("POLY_KILL_SWITCH") is True
    assert env.flag("POLY_AUTO_REDEEM") is None


def test_a_malformed_line_is_refused_without_being_repeated(home):
    home.env_file.write_text("\n# The wallet\nPOLY_PRIVATE_KEY = not-for-logs\n")
    with pytest.raises(DutchbookError, match="Line 3") as refusal:
        read_variables(home)
    assert "not-for-logs" not in str(refusal.value)


@pytest.mark.parametrize("name", ["POLY_PRIVATE_KEY", "POLY_PRIVATE_KEY_FILE", "POLY_RELAYER_API_KEY"])
def test_settings_cannot_see_the_wallet(name):
    assert Environment({name: "secret"}).text(name) is None


@pytest.mark.parametrize(
    ("value", "read"),
    [
        ("ture", lambda env: env.flag("NAME")),
        ("-1", lambda env: env.whole_number("NAME")),
        ("1.5", lambda env: env.whole_number("NAME")),
        ("0", lambda env: env.whole_number("NAME", minimum=1)),
        ("loud", lambda env: env.choice("NAME", ["info"])),
        ("localhost:6379", lambda env: env.url("NAME", ["redis"])),
        ("redis://localhost:port", lambda env: env.url("NAME", ["redis"])),
    ],
)
def test_a_bad_value_names_its_setting(value, read):
    with pytest.raises(DutchbookError, match=r"^NAME "):
        read(Environment({"NAME": value}))


def test_a_bad_setting_stops_a_command_with_a_message(new_desk):
    new_desk.environment["POLY_MANUAL_APPROVAL"] = "ture"
    result = new_desk.command("audit", check=False)
    assert result.returncode == 1
    assert "POLY_MANUAL_APPROVAL must be true or false" in result.stderr


def test_help_lists_the_desks_commands_and_writes_nothing(new_desk):
    listed = new_desk.command("--help").stdout.split()
    assert {"up", "scan", "audit", "changepassword"} <= set(listed)
    assert "flush" not in listed
    assert not new_desk.home.exists()


def test_a_command_without_a_desk_says_so_and_writes_nothing(new_desk):
    result = new_desk.command("audit", check=False)
    assert result.returncode == 1
    assert "There is no desk" in result.stderr
    assert not new_desk.home.exists()
