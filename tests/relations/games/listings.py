"""Made-up games in the venue's templates. Each market comes with what it pays on a result."""

from dataclasses import replace
from decimal import Decimal

from agents.markets.market import Event
from tests.factories import market
from tests.relations.wording import KICK_OFF

HALF = Decimal("0.5")
OVER_UNDER = ("Over", "Under")
POSTPONED = "If the game is postponed, this market will remain open until the game has been completed."
CANCELLED = "If the game is canceled entirely, with no make-up game, this market will resolve"
MINUTES = (
    "This market refers only to the outcome within the first {} minutes of regular play plus stoppage time."
)
OVERTIME = "The result will be determined based on the final score including any overtime periods."
OTHERWISE_NO = 'Otherwise, this market will resolve to "No".'


def winner_of(ours, theirs):
    return HALF if ours == theirs else ours > theirs


class Listing:
    title = intro = ""
    teams = ("", "")

    def __init__(self):
        self.markets, self.pays = {}, {}

    def add(self, id, kind, question, rules, pays, labels=("Yes", "No"), event="", neg_risk=False):
        slug = "-".join(["cup-2026-03-14", *event.lower().split()])
        self.markets[id] = market(
            id,
            question,
            rules="\n".join(filter(None, (self.intro, *rules))),
            labels=labels,
            sports_type=kind,
            game_starts_at=KICK_OFF,
            event=Event(slug, slug, f"{self.title} - {event}" if event else self.title),
            neg_risk_group=slug if neg_risk else "",
        )
        self.pays[id] = pays
        return self

    def reword(self, id, old, new, field="rules"):
        text = getattr(self.markets[id], field)
        assert old in text
        self.markets[id] = replace(self.markets[id], **{field: text.replace(old, new)})
        return self

    def sides(self, team):
        return self.teams[team], self.teams[1 - team]


def resolves(label, condition):
    return f'This market will resolve to "{label}" if {condition}.'


def cancelled(verdict="50-50"):
    return f"{POSTPONED} {CANCELLED} {verdict}."


class Football(Listing):
    """A result is the score at half-time and the final score."""

    teams = ("Marn FC", "Brighton and Orlan")
    title = "Marn FC vs. Brighton and Orlan"
    intro = "In the upcoming game, scheduled for March 14 at 11:00 AM ET:"
    unit, time = "goals", MINUTES.format(90)
    both = " and ".join(teams)

    def results(self, half=False):
        kind, event = ("soccer_halftime_result", "Halftime Result") if half else ("moneyline", "")
        within = " within the first 45 minutes of regular play plus stoppage time" * half
        time, name, at = MINUTES.format(45 if half else 90), "half" * half, 0 if half else 1
        for team, club in enumerate(self.teams):
            question = f"{club} leading at halftime?" if half else f"Will {club} win on 2026-03-14?"
            rules = (f'If {club} wins{within}, this market will resolve to "Yes".', cancelled('"No"'), time)

            def wins(result, team=team):
                return result[at][team] > result[at][1 - team]

            self.add(f"{name}win{team}", kind, question, rules, wins, event=event, neg_risk=True)
        question = f"{self.title}: Draw at halftime?" if half else f"Will {self.title} end in a draw?"
        rules = (
            f'If the game ends in a draw{within}, this market will resolve to "Yes".',
            cancelled('"Yes"'),
            time,
        )

        def level(result):
            return result[at][0] == result[at][1]

        return self.add(f"{name}draw", kind, question, rules, level, event=event, neg_risk=True)

    def line(self, id, kind, question, label, condition, pays, labels):
        rules = (resolves(label, condition), cancelled(), self.time)
        return self.add(id, kind, question, rules, pays, labels, "More Markets")

    def spread(self, team, lead):
        club = self.teams[team]
        condition = f"{club} win the game by {lead} or more {self.unit}"

        def covers(result):
            return result[1][team] - result[1][1 - team] >= lead

        question = f"Spread: {club} (-{lead - HALF})"
        return self.line(
            f"lead{team}by{lead}", "spreads", question, club, condition, covers, self.sides(team)
        )

    def total(self, count):
        condition = f"{self.both} combine to score {count} or more {self.unit} in this game"
        question, over = f"{self.title}: O/U {count - HALF}", lambda result: sum(result[1]) >= count
        return self.line(f"total{count}", "totals", question, "Over", condition, over, OVER_UNDER)

    def team_total(self, team, count):
        condition = f"{self.teams[team]} score {count} or more {self.unit} in this game"
        question, over = (
            f"{self.teams[team]} Team Total: O/U {count - HALF}",
            lambda result: result[1][team] >= count,
        )
        return self.line(
            f"team{team}total{count}", "team_totals", question, "Over", condition, over, OVER_UNDER
        )

    def both_score(self):
        condition = f"both {self.both} each score at least one goal during the game"
        question, both = f"{self.title}: Both Teams to Score", lambda result: min(result[1]) > 0
        return self.line("both", "both_teams_to_score", question, "Yes", condition, both, ("Yes", "No"))

    def both_score_later(self):
        half = "the second half of regular play plus second-half stoppage time"
        rules = (
            resolves("Yes", f"both {self.both} each score at least one goal during {half}"),
            cancelled(),
            f"This market refers only to the outcome within {half}.",
        )

        def both(result):
            return all(final > before for before, final in zip(*result, strict=True))

        question = f"{self.title}: Both Teams to Score in Second Half"
        return self.add("bothlater", "both_teams_to_score_second_half", question, rules, both)

    def half_total(self, count):
        condition = f"{self.both} combine to score {count} or more {self.unit} in the first half"
        question, over = f"{self.title}: 1H O/U {count - HALF}", lambda result: sum(result[0]) >= count
        rules = (resolves("Over", condition), cancelled())
        return self.add(f"halftotal{count}", "first_half_totals", question, rules, over, OVER_UNDER)

    def exact(self, home, away):
        rules = (
            f"This market will resolve based on the final score of the {self.title} match, counting only 90 "
            "minutes of regulation plus stoppage time.",
            'If the match is canceled with no make-up game, the market resolves to "0-0."',
        )
        question = f"Exact Score: {self.teams[0]} {home} - {away} {self.teams[1]}?"

        def ends_so(result):
            return result[1] == (home, away)

        return self.add(
            f"{home}-{away}",
            "soccer_exact_score",
            question,
            rules,
            ends_so,
            event="Exact Score",
            neg_risk=True,
        )


class Basketball(Football):
    teams = ("Herons", "Otters")
    title, both = "Herons vs. Otters", "the Herons and Otters"
    unit, time = "points", ""

    def winner(self):
        rules = (
            *(f'If the {team} win, the market will resolve to "{team}".' for team in self.teams),
            cancelled(),
            OVERTIME,
        )
        return self.add(
            "winner", "moneyline", self.title, rules, lambda result: winner_of(*result[1]), self.teams
        )


class Series(Listing):
    """A result is the winner of each map."""

    teams = ("Nine Lives", "Ravens.GG")
    intro = (
        "This market refers to the Valorant match between Nine Lives and Ravens.GG in the Spring Cup Group "
        "A, scheduled for March 14 at 11:00AM ET."
    )
    void = (
        "If the match is canceled (not played at all), ends in a tie, or is delayed beyond 7 days from the "
        "scheduled date without a winner determined, this market will resolve to 50-50."
    )

    def __init__(self, best_of):
        super().__init__()
        self.title = f"Valorant: Nine Lives vs Ravens.GG (BO{best_of}) - Spring Cup Group A"

    def on_maps(self, id, kind, question, rules, pays, labels):
        def unless_level(maps):
            return HALF if maps.count(0) == maps.count(1) else pays(maps)

        return self.add(id, kind, question, (*rules, self.void), unless_level, labels)

    def winner(self):
        first, second = self.teams
        rules = (
            resolves(first, f"{first} win the match against {second}"),
            "If the match begins but is not completed, and one team wins due to the opponent's forfeiture, "
            "disqualification, or walkover, this market will resolve to the team who wins.",
        )
        return self.on_maps("winner", "moneyline", self.title, rules, lambda maps: maps[-1] == 0, self.teams)

    def map_winner(self, number):
        first, second = self.teams
        question = f"Valorant: {first} vs {second} - Map {number} Winner"
        rules = [resolves(first, f"{first} win Map {number} against {second}")]

        def wins(maps):
            return maps[number - 1] == 0 if number <= len(maps) else HALF

        return self.on_maps(f"map{number}", "child_moneyline", question, rules, wins, self.teams)

    def handicap(self, team, lead):
        first, second = self.sides(team)
        question = f"Map Handicap: {first[:3].upper()} (-{lead - HALF}) vs {second} (+{lead - HALF})"
        rules = [resolves(first, f"{first} wins {lead} or more maps than {second} in this match")]

        def covers(maps):
            return maps.count(team) - maps.count(1 - team) >= lead

        return self.on_maps(f"lead{team}by{lead}", "map_handicap", question, rules, covers, (first, second))

    def wins_exactly(self, team, count):
        name = self.teams[team]
        rules = (
            f'If {name} wins exactly {count} maps in this series, this market will resolve to "Yes".',
            cancelled(),
        )
        question, kind = f"{name} to win {count} maps?", "map_participant_win_total"
        return self.add(
            f"team{team}wins{count}", kind, question, rules, lambda maps: maps.count(team) == count
        )

    def total(self, count):
        rules = [resolves("Over", f"{' and '.join(self.teams)} play {count} or more maps in this series")]
        question, over = f"Games Total: O/U {count - HALF}", lambda maps: len(maps) >= count
        return self.on_maps(f"total{count}", "totals", question, rules, over, OVER_UNDER)


class Tennis(Listing):
    """A result is each set's winner and number of games."""

    players, teams = ("Ada van Dorn", "Mei-Lin Roux"), ("Dorn", "Roux")
    void = (
        "If the match is canceled before play begins or delayed beyond 7 days from the scheduled date "
        "without a result, this market will also resolve 50-50."
    )

    def __init__(self, tournament="Harbour Open", tour="WTA"):
        super().__init__()
        self.title = f"{tournament}: {' vs '.join(self.players)}"
        self.intro = (
            f"This market refers to the tennis match between {' and '.join(self.players)} in the "
            f"{tournament}, scheduled for March 14 at 11:00AM ET.\n"
            f"Resolution will be based on official {tour} results."
        )

    def on_sets(self, id, kind, question, condition, pays, labels=OVER_UNDER, more=""):
        return self.add(id, kind, question, (resolves(labels[0], condition), self.void, more), pays, labels)

    def winner(self):
        retirement = (
            "If the match begins but is not completed, and one player advances due to the opponent's "
            "retirement, default, or disqualification, this market will resolve to the player who advances."
        )
        condition, wins = " advances against ".join(self.players), lambda sets: sets[-1][0] == 0
        return self.on_sets("winner", "moneyline", self.title, condition, wins, self.players, retirement)

    def first_set(self):
        question, wins = "Set 1 Winner: Dorn vs Roux", lambda sets: sets[0][0] == 0
        return self.on_sets(
            "set1", "tennis_first_set_winner", question, "Dorn wins the first set", wins, self.teams
        )

    def handicap(self, team):
        first, second = self.sides(team)
        question = f"Set Handicap: {first} (-1.5) vs {second} (+1.5)"
        condition = f"{first} wins by 2 or more sets than {second}, based on the final completed score"

        def covers(sets):
            return sum(1 if winner == team else -1 for winner, _ in sets) >= 2

        return self.on_sets(
            f"lead{team}", "tennis_set_handicap", question, condition, covers, (first, second)
        )

    def sets(self, count):
        question, over = f"Dorn vs. Roux: Total Sets O/U {count - HALF}", lambda sets: len(sets) >= count
        condition = f"the total number of sets completed equals or exceeds {count}"
        return self.on_sets(f"sets{count}", "tennis_set_totals", question, condition, over)

    def games(self, count):
        question = f"Dorn vs. Roux: Match O/U {count - HALF}"
        condition = f"the total number of games completed across all sets equals or exceeds {count}"

        def over(sets):
            return sum(games for _, games in sets) >= count

        return self.on_sets(f"games{count}", "tennis_match_totals", question, condition, over)

    def first_set_games(self, count):
        question, over = f"Dorn vs. Roux: Set 1 Games O/U {count - HALF}", lambda sets: sets[0][1] >= count
        condition = f"the total number of games completed in the first set equals or exceeds {count}"
        return self.on_sets(f"set1games{count}", "tennis_first_set_totals", question, condition, over)


class Fight(Listing):
    """A result is the winner or None, the method, and the length in rounds."""

    teams = ("Ivo Brandt", "Teo Mallory Jr.")
    title = "UFC 400: Ivo Brandt vs. Teo Mallory Jr. (Lightweight, Main Card)"
    card = "at UFC 400: Kane vs. Osei, scheduled for March 14, 2026"
    bout = f"the fight between {' and '.join(teams)} {card},"
    void = (
        "If the bout is ruled a No Contest, not scored, canceled, or postponed beyond March 28, 2026, this "
        "market will resolve 50-50."
    )
    by_knockout = "by KO or TKO, including referee stoppage, doctor stoppage, or corner stoppage"

    def winner(self):
        first, second = self.teams
        condition = f"{first} is officially declared the winner of the fight against {second} {self.card}"
        rules = (
            resolves(first, condition),
            self.void.replace("bout is", "fight is declared a draw or technical draw,"),
        )

        def wins(fight):
            return HALF if fight[0] is None else fight[0] == 0

        return self.add("winner", "moneyline", self.title, rules, wins, self.teams)

    def method(self, id, question, condition, pays, kind="ufc_method_of_victory"):
        return self.add(id, kind, question, (resolves("Yes", condition), OTHERWISE_NO, self.void), pays)

    def knockouts(self):
        for team in (0, 1):
            first, second = self.sides(team)
            condition = f"{first} defeats {second} {self.card}, {self.by_knockout}"

            def wins(fight, team=team):
                return fight[:2] == (team, "ko")

            self.method(f"ko{team}", f"Will {first} win by KO or TKO?", condition, wins)
        question = "Will the fight be won by KO or TKO?"
        return self.method(
            "ko", question, f"{self.bout} ends {self.by_knockout}", lambda fight: fight[1] == "ko"
        )

    def distance(self):
        condition = (
            f"{self.bout} goes the full scheduled number of rounds and the result is determined by the "
            "judges' scorecards"
        )

        def decided(fight):
            return fight[1] == "decision"

        return self.method("distance", "Fight to Go the Distance?", condition, decided, "ufc_go_the_distance")

    def rounds(self, count):
        line = count - HALF
        rules = (
            resolves("Over", f"{self.bout} lasts beyond the listed round threshold"),
            "If the bout is not scored, postponed beyond March 28, 2026, or canceled, all options will "
            "resolve 50-50.",
        )

        def over(fight):
            return winner_of(fight[2], line)

        return self.add(f"rounds{count}", "totals", f"O/U {line} Rounds", rules, over, OVER_UNDER)
