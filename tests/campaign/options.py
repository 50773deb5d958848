from collections import Counter
from math import ceil

BASKETS_A_SEED = 25


def pytest_addoption(parser):
    parser.addoption(
        "--campaign", metavar="SEED", type=int, default=0, help="the fault campaign's first seed"
    )
    parser.addoption(
        "--baskets", metavar="N", type=int, default=BASKETS_A_SEED, help="the fault campaign's size"
    )


def seeds(config):
    first = config.getoption("--campaign")
    return range(first, first + ceil(config.getoption("--baskets") / BASKETS_A_SEED))


def pytest_generate_tests(metafunc):
    if "campaign_seed" in metafunc.fixturenames:
        metafunc.parametrize("campaign_seed", seeds(metafunc.config))


def pytest_terminal_summary(terminalreporter, config):
    if len(seeds(config)) < 2:
        return
    counts = Counter()
    for report in terminalreporter.stats.get("passed", ()):
        counts.update(dict(report.user_properties).get("campaign", {}))
    terminalreporter.section("campaign")
    for name, count in sorted(counts.items()):
        terminalreporter.line(f"{count:6} {name}")
