"""The venue's adapter, against the local exchange.

These failures of other programs are from public issues on GitHub, known at second hand. Each is tested in
the file named, here or under tests/execution.

    py-clob-client 273     timed-out orders were retried, and all filled     test_unknown_orders
    py-clob-client-v2 34   a match brought no tokens, and was bought again   test_unknown_orders
    py-clob-client 338     matched buys reverted                             test_repair
    py-clob-client 286     orders failed while the engine restarted          test_repair
    py-clob-client-v2 89   more shares came than were asked for              test_legs
    py-sdk 305             the SDK's approvals left out the old adapter      test_approvals
    valory-xyz/trader 941  a redemption reverted in a loop                   test_redeeming
    py-sdk 291             rounding put the price under the ask              test_signing
    py-clob-client 121     a market buy had too many decimals                test_signing
    py-clob-client 287     shares just bought could not be sold              test_signing
    py-clob-client-v2 53   a new plain wallet was refused                    test_signing
    py-clob-client 292     a socket answered pings and sent no books         test_market_stream
    nautilus_trader 2915   books stopped above 500 subscriptions             test_market_stream
    nautilus_trader 4086   a short page was taken for the last               test_catalogue
    Polymarket/agents 227  the first page came for ever                      test_catalogue
    nautilus_trader 3747   the worst level was read as the best              test_books

In py-sdk 136 every type of wallet was refused, for no known cause. Only `wallet trial` can rule that out.
"""
