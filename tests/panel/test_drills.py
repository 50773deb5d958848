import pytest

from agents.panel import behaviours, drills
from agents.panel.behaviours.workflow import Workflow
from agents.panel.drills import DrillError, Plan
from agents.panel.graph import Panel
from agents.panel.settings import SettingsError, read_settings, read_vocabulary
from tests.panel.ladders import ladder

SETTINGS = read_settings()


def score(games):
    return drills.score([Panel(SETTINGS).run(game.setup) for game in games])


def test_two_spies_are_both_found_in_rules_and_in_bare_words():
    plan = Plan(games=2, spies=2)
    result = score(drills.rule_games(plan, SETTINGS, ladder()) + drills.word_games(plan, SETTINGS))
    assert (result.others_won, result.false_eliminations) == (4, 0)
    assert (result.knew_their_role, result.spies_who_knew) == (20, 8)


def test_the_spies_win_once_they_are_no_longer_outnumbered(monkeypatch):
    [game] = drills.word_games(Plan(games=1, spies=2), SETTINGS)
    innocent = next(seat for seat in game.setup["secrets"] if seat not in game.setup["spies"])

    class Misled(Workflow):
        def vote(self, view):
            return super().vote(view)._replace(target=innocent)

    monkeypatch.setitem(behaviours.REGISTRY, "workflow", lambda settings, endpoint: Misled())
    result = score([game])
    assert (result.spies_won, result.false_eliminations) == (1, 1)


def test_a_seed_deals_the_same_games():
    first, again, other = (drills.word_games(Plan(seed=seed), SETTINGS) for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize("plan", [{"games": 0}, {"seats": 2}, {"spies": 0}, {"seats": 4, "spies": 2}])
def test_a_drill_that_makes_no_game_is_refused(plan):
    with pytest.raises(DrillError):
        Plan(**plan)


def test_a_file_changes_only_its_own_keys_and_can_bring_a_vocabulary(tmp_path):
    (tmp_path / "panel.yaml").write_text("agent: {memory: 1}\nvocabulary: pairs.yaml")
    (tmp_path / "pairs.yaml").write_text("measure: [[收盘价, 开盘价]]", encoding="utf-8")
    settings = read_settings(tmp_path / "panel.yaml")
    assert (settings.agent.memory, settings.agent.confident) == (1, SETTINGS.agent.confident)
    assert score(drills.word_games(Plan(games=1), settings)).others_won == 1
    assert read_vocabulary(settings) == [("收盘价", "开盘价")]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("mode: psychic", "mode"),
        ("round: 3", "unknown field `round`"),
        ("agent: {confident: 2}", "agent.confident"),
        ("names: [Ash, Ash, Oak]", "must all differ"),
        ("- a list", "keys"),
        ("mode: [", "not valid YAML"),
    ],
)
def test_bad_settings_name_their_fault(tmp_path, text, complaint):
    (tmp_path / "panel.yaml").write_text(text)
    with pytest.raises(SettingsError, match=complaint):
        read_settings(tmp_path / "panel.yaml")
