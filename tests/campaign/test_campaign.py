from decimal import Decimal
from unittest import mock

from agents.models import Rule
from agents.platform import venues
from tests.campaign.campaign import Campaign
from tests.campaign.options import BASKETS_A_SEED
from tests.exchange.accounts import millionths
from tests.live_bench import PolledFeed
from tests.venues.polymarket.reading import PACE


def test_no_promise_breaks_whatever_goes_wrong(live_bench, campaign_seed, record_property):
    """Replay a failure with `--campaign SEED`. Odd seeds meet the venue's new engine."""
    live_bench.exchange.nex = campaign_seed % 2 == 1
    live_bench.account.cash = millionths(20_000)
    live_bench.start(20_000, approval_amount=Decimal(20_000))
    Rule.objects.update(
        max_trade=None, max_exposure=None, max_daily_loss=None, repair_allowance=5, max_auto_return=100
    )
    with mock.patch.dict(venues._feeds, {live_bench.stored: PolledFeed.from_settings(PACE)}):
        counts = Campaign(live_bench, campaign_seed).run(BASKETS_A_SEED)
    record_property("campaign", dict(counts))
    assert counts["baskets"] == BASKETS_A_SEED
    assert counts["trades repaired"]
