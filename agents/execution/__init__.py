"""From the queue to the venue: approvals, orders, fills, repair and redemption.

An order is signed, committed with its hash and sent once, because a retry after a time-out can fill twice.
One that a look-up cannot find stays unknown however long that takes, so a crash between the commit and the
send leaves an order that only a person can settle. Only a confirmed fill is final: the venue can confirm
one that had failed, and an order that was declared void can fill.

The order book reports no fees. So a match is booked from an estimate, and corrected from the exchange
contract's log, which no repair waits for. An error in the estimate of a fill with no readable log shows
only at reconciliation, as does a trade that the venue lists after it has forgotten the order.
"""
