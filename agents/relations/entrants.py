"""The names of teams and people: their other spellings, and where a team is from."""

import re
import unicodedata

from agents.relations.text import cached

# By country. Other spellings follow a slash. Clubs that play in another country's league are left out.
_CLUBS = {
    "austria": "salzburg/rb salzburg/red bull salzburg, sturm graz, rapid wien/rapid vienna",
    "belgium": "club brugge, genk, anderlecht, gent, union saint gilloise/union sg",
    "croatia": "dinamo zagreb, rijeka",
    "cyprus": "aek larnaca, pafos, omonia",
    "czechia": "sparta praha/sparta prague, slavia praha/slavia prague, viktoria plzen, sigma olomouc",
    "denmark": "midtjylland, copenhagen/kobenhavn",
    "england": "arsenal, aston villa, bournemouth, brentford, brighton/brighton & hove albion, chelsea,"
    " crystal palace, everton, fulham, leeds/leeds united, liverpool, manchester city/man city,"
    " manchester united/man united/man utd, newcastle/newcastle united, nottingham forest/nottm forest,"
    " sunderland, tottenham/tottenham hotspur, west ham/west ham united, wolves/wolverhampton wanderers",
    "france": "paris saint germain/psg, lyon/olympique lyonnais, marseille/olympique de marseille, lille,"
    " lens, nice, rennes, strasbourg",
    "germany": "bayern munich/bayern munchen/bayern, leverkusen/bayer leverkusen, dortmund/borussia dortmund,"
    " rb leipzig/leipzig, stuttgart/vfb stuttgart, eintracht frankfurt/frankfurt, freiburg, hoffenheim,"
    " mainz",
    "greece": "aek athens, olympiacos/olympiakos, panathinaikos, paok",
    "hungary": "ferencvaros",
    "italy": "inter/inter milan/internazionale, milan/ac milan, juventus, napoli, roma/as roma, lazio,"
    " atalanta, bologna, fiorentina, como",
    "netherlands": "ajax, psv/psv eindhoven, feyenoord, az alkmaar",
    "norway": "bodo glimt",
    "poland": "lech poznan, rakow, legia warsaw/legia warszawa",
    "portugal": "sporting/sporting cp/sporting lisbon, benfica, porto, braga",
    "scotland": "celtic, rangers",
    "slovenia": "celje",
    "spain": "barcelona, real madrid, atletico madrid/atletico de madrid, athletic bilbao/athletic club,"
    " villarreal, real betis/betis, real sociedad, celta vigo/celta, sevilla, valencia, rayo vallecano,"
    " girona",
    "turkey": "galatasaray, fenerbahce, besiktas, samsunspor",
    "ukraine": "shakhtar donetsk/shakhtar, dynamo kyiv",
}
# By geography, not by confederation. Countries that lists place differently are left out.
_NATIONS = {
    "africa": "algeria, cameroon, cape verde/cabo verde, dr congo, egypt, ghana, ivory coast/cote d'ivoire,"
    " mali, morocco, nigeria, senegal, south africa, tunisia",
    "asia": "china, india, iran, iraq, japan, jordan, qatar, saudi arabia, south korea/korea republic,"
    " uzbekistan",
    "europe": "albania, austria, belgium, bosnia and herzegovina, croatia, czechia/czech republic, denmark,"
    " england, france, germany, greece, hungary, ireland, italy, netherlands, northern ireland, norway,"
    " poland, portugal, romania, scotland, serbia, slovakia, spain, sweden, switzerland, ukraine, wales",
    "north america": "canada, costa rica, haiti, honduras, jamaica, mexico, panama, usa/united states",
    "oceania": "australia, new zealand",
    "south america": "argentina, bolivia, brazil, chile, colombia, ecuador, paraguay, peru, uruguay,"
    " venezuela",
}
_ORNAMENTS = re.compile(r"^(?:the|fc) | (?:fc|cf)$")
_INITIALS = re.compile(r" \((\w{3})\)$")
_AS_LATIN = str.maketrans({"ø": "o", "ł": "l", "-": " ", "/": " "})


def _spellings(table: dict[str, str]) -> list[tuple[str, list[str]]]:
    return [(place, team.split("/")) for place, teams in table.items() for team in teams.split(", ")]


HOME_COUNTRY = {names[0]: country for country, names in _spellings(_CLUBS)}
CONTINENT = {names[0]: continent for continent, names in _spellings(_NATIONS)}
_USUAL = {name: names[0] for _, names in (*_spellings(_CLUBS), *_spellings(_NATIONS)) for name in names}


@cached
def entrant(name: str) -> str:
    """One spelling for a plain name, whatever its accents, and for a known team's other names."""
    letters = unicodedata.normalize("NFD", name.translate(_AS_LATIN))
    bare = _ORNAMENTS.sub("", "".join(letter for letter in letters if not unicodedata.combining(letter)))
    # Other words in brackets, such as "(U21)", make it another team.
    if (initials := _INITIALS.search(bare)) and _USUAL.get(initials[1]) == bare[: initials.start()]:
        return _USUAL[initials[1]]
    return _USUAL.get(bare, bare)
