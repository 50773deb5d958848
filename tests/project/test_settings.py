import re
import stat

import pytest

from agents.errors import DutchbookError
from project.environment import Environment, env, read_variables, refuse_unknown_names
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


@pytest.mark.parametrize(
    "text",
    [
        "poly_kill_switch=true",
        "export POLY_KILL_SWITCH = 'true'  # until Monday",
        "# Halt \u2013 für heute\r\n\r\nPOLY_KILL_SWITCH=true\t# for now\r\n",
        "POLY_KILL_SWITCH=true\rPOLY_KILL_SWITCH=true",
    ],
)
def test_a_line_is_heeded_however_it_was_typed(home, text):
    home.env_file.write_bytes(text.encode("utf-8-sig"))
    assert Environment(read_variables(home)).flag("POLY_KILL_SWITCH") is True


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("POLY_PRIVATE_KEY: not-for-logs", r"Line 4 .*\(POLY_PRIVATE_KEY\) must be NAME=value"),
        ("not-for-logs", "Line 4 .* must be NAME=value"),
        ("POLY_KILL_SWITCH", r"\(POLY_KILL_SWITCH\) must be NAME=value"),
        ('POLY_TAGS="not-for-logs\nPOLY_KILL_SWITCH=true\n# 5"', r"\(POLY_TAGS\) runs into another"),
        ("POLY_TAGS=not-for-logsPOLY_KILL_SWITCH=true", "runs into another"),
        ("POLY_TAGS=politics# not-for-logs", "needs a space before the #"),
        ("DUTCHBOOK_BACKUP_FOLDER=$HOME/not-for-logs", "none is expanded"),
        ("POLY_KILL_SWITCH=true\npoly_kill_switch=false", "Lines 4 and 5 .* both set POLY_KILL_SWITCH"),
        ("POLY_KILLSWITCH=true", "Line 4 .* POLY_KILLSWITCH is not .* Did you mean POLY_KILL_SWITCH"),
        ("KILL_SWITCH=true", "Did you mean POLY_KILL_SWITCH"),
        ("POLY_PRIVATE_KEYS=not-for-logs", "Did you mean POLY_PRIVATE_KEY"),
        ("HTTPS_PROXY=not-for-logs", "HTTPS_PROXY is not .* set it in the environment"),
        ("DUTCHBOOK_HOME=/srv/desk", "set it in the environment"),
    ],
)
def test_any_other_line_is_refused_without_being_repeated(home, text, message):
    home.env_file.write_text(f"\n# The wallet\n\n{text}\n")
    with pytest.raises(DutchbookError, match=message) as refusal:
        refuse_unknown_names(home, env.names_read)
    assert "not-for-logs" not in str(refusal.value)


@pytest.mark.parametrize(
    "name", ["poly_kill_switch", "POLY_KIL_SWITCH", "POLY_KILL", "DUTCHBOOK_KILL_SWITCH"]
)
def test_a_misspelt_variable_is_refused(home, monkeypatch, name):
    monkeypatch.setenv(name, "true")
    with pytest.raises(DutchbookError, match=f"{name}, in the environment, .* mean POLY_KILL_SWITCH"):
        refuse_unknown_names(home, env.names_read)


def test_every_setting_of_the_template_is_known_and_other_programs_variables_are_left_alone(
    home, monkeypatch
):
    home.env_file.write_text(re.sub(r"(?m)^#(?=[A-Z_]+=)", "", home.env_file.read_text()))
    for name in ("POLY_API_KEY", "POLY_ADDRESS", "POLY_PASSPHRASE", "DUTCHBOOK_SERVICE_HOST"):
        monkeypatch.setenv(name, "theirs")
    refuse_unknown_names(home, env.names_read)
    assert read_variables(home)["DUTCHBOOK_MODEL_TIMEOUT"] == "120"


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


def test_an_unknown_setting_stops_a_command_with_a_message(new_desk):
    new_desk.environment["POLY_KILSWITCH"] = "true"
    result = new_desk.command("audit", check=False)
    assert (result.returncode, "Did you mean POLY_KILL_SWITCH?" in result.stderr) == (1, True)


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
