import json

import pytest
from aiohttp import web

from agents.models import Order
from agents.strategy import manual_trades
from agents.venues.polymarket.order_rate import BURST, PER_SECOND, OrderRate
from tests.exchange.faults import refuse


def requests(exchange):
    return [each.route for each in exchange.requests if each.route.startswith("POST /order")]


def test_the_riskiest_leg_goes_alone_and_the_rest_in_one_request(race):
    assert (race.go(), requests(race.exchange)) == ("filled", ["POST /order", "POST /orders"])
    assert [len(batch) for batch in race.trade.batches] == [1, 2]


def test_more_legs_than_a_request_takes_go_in_several(live):
    rivals = live.exchange.markets.race(["0.06"] * 20, size=20)
    live.watch()
    trade = live.finish(manual_trades.open_markets(live.admin, live.agent, [each.id for each in rivals]))
    assert (trade.status, trade.batching) == ("filled", "together")
    assert (requests(live.exchange), len(live.exchange.posted)) == (["POST /orders"] * 2, 20)


def test_a_leg_that_a_batch_refuses_is_bought_again_alone(race):
    race.refuse_the_last_leg()
    assert (race.go(), race.held, race.trade.repairs_tried) == ("filled", [50, 50, 50], ["complete"])
    assert Order.objects.get(status="rejected").status_reason == "not enough balance / allowance"
    race.check_books()


@pytest.mark.parametrize("spoil", [reversed, lambda replies: replies[1:]])
def test_a_reply_that_does_not_line_up_with_its_batch_proves_nothing(race, spoil):
    async def muddle(request, proceed):
        return web.json_response(list(spoil(json.loads((await proceed()).body))))

    race.refuse_the_last_leg()
    race.spoil(2, muddle)
    assert (race.go(), race.sent, race.held) == ("executing", 3, [50, 50, 0])
    assert list(Order.objects.values_list("status", flat=True)) == ["done", "done", "unknown"]


def test_a_time_out_of_one_order_says_nothing_of_the_rest_of_its_batch(race):
    race.spoil(2, refuse(500, "order timed out"))
    assert (race.go(), Order.objects.filter(status="unknown").count()) == ("executing", 2)


def test_orders_past_the_venues_burst_wait_for_its_rate():
    waits = []
    rate = OrderRate(stopwatch=lambda: sum(waits), sleep=waits.append)
    rate.take(BURST - 2)
    rate.await_room(2)
    assert waits == []
    rate.await_room(5)
    rate.take(5)
    rate.take(PER_SECOND)
    assert waits == pytest.approx([3 / PER_SECOND, 1])
