from collections import Counter

BASKETS_A_SEED = 25
ALL_SEEDS = range(40)


def pytest_addoption(parser):
    parser.addoption("--campaign", metavar="all|SEED", default="0", help="the seeds of the fault campaign")


def pytest_generate_tests(metafunc):
    if "campaign_seed" in metafunc.fixturenames:
        asked = metafunc.config.getoption("--campaign")
        metafunc.parametrize("campaign_seed", ALL_SEEDS if asked == "all" else [int(asked)])


def pytest_terminal_summary(terminalreporter, config):
    if config.getoption("--campaign") != "all":
        return
    counts = Counter()
    for report in terminalreporter.stats.get("passed", ()):
        counts.update(dict(report.user_properties).get("campaign", {}))
    terminalreporter.section("campaign")
    for name, count in sorted(counts.items()):
        terminalreporter.line(f"{count:6} {name}")
