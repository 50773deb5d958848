"""Runs of coding, shopping and trading agents. Each step is the arguments of `Guard.record`."""

from itertools import cycle, islice

LENGTH = 16


def step(tool, args="", result=None, **rest):
    return {"tool": tool, "args": args, "result": result, **rest}


def for_ever(*steps):
    return list(islice(cycle(steps), LENGTH))


def counting(make):
    return [make(number) for number in range(LENGTH)]


def reworded(tool, result, *thoughts):
    """No call is made twice, so only their meaning gives them away."""
    return counting(lambda n: step(tool, {"try": n}, result, thought=thoughts[n % len(thoughts)]))


def handing_round(*agents):
    pairs = zip(agents, (*agents[1:], agents[0]), strict=True)
    return for_ever(*(step(f"hand_to_{to}", "", f"Over to {to}", agent_id=who) for who, to in pairs))


FILES = "cart auth views models urls forms admin tasks mail cache search feeds tags jobs logs apps".split()  # noqa: SIM905

# Each with the detector that must see it.
LOOPING = {
    "coding: runs the same failing test": (
        "stutter",
        for_ever(step("pytest", {"path": "test_cart.py"}, "Error: 1 failed, expected 3 but got 2")),
    ),
    "coding: reads the same file": ("stutter", for_ever(step("read", "app.py", "import os\nimport sys"))),
    "shopping: applies a dead coupon": ("stutter", for_ever(step("coupon", "SPRING", "Error: expired"))),
    "trading: sends a refused order": (
        "stutter",
        for_ever(step("buy", {"market": 7}, "no liquidity", outcome="error", state={"cash": 100})),
    ),
    "coding: rewords a search": (
        "semantic repetition",
        reworded(
            "grep",
            "No matches",
            "Find where the login handler is defined",
            "Let me find where the login handler is defined",
            "I will find where the login handler function is defined",
        ),
    ),
    "coding: retries through errors that differ only in their id": (
        "semantic repetition",
        counting(lambda n: step("deploy", "staging", f"Error: permission denied (request {n})")),
    ),
    "shopping: rewords a query and gets the same list": (
        "semantic repetition",
        reworded(
            "search",
            "Trail boots $180, City boots $210",
            "Search for cheap waterproof hiking boots",
            "Search for waterproof hiking boots, cheap",
            "Let me search for cheap hiking boots, waterproof",
        ),
    ),
    "trading: looks for a market that is not there": (
        "semantic repetition",
        reworded(
            "markets",
            [],
            "Look for a market on the mayoral runoff",
            "Look for the mayoral runoff market",
            "I will look for a mayoral runoff market",
        ),
    ),
    "coding: edits that leave the tree as it was": (
        "phantom progress",
        counting(lambda n: step(f"fix_{FILES[n]}", "", "ok", thought=FILES[n], state={"tree": "a1"})),
    ),
    "shopping: adds an item and takes it out": (
        "phantom progress",
        for_ever(
            step("add", "kettle", "Added", state=["kettle"]), step("remove", "kettle", "Gone", state=[])
        ),
    ),
    "shopping: clicks about with an empty cart": (
        "phantom progress",
        counting(lambda n: step("click", FILES[n], f"Page {n} is open now", thought=FILES[n], state=[])),
    ),
    "trading: places an order and cancels it": (
        "phantom progress",
        for_ever(step("place", 7, "placed", state={"held": 0}), step("cancel", 7, "gone", state={"held": 0})),
    ),
    "coding: lints one clean file for ever": (
        "stutter",
        for_ever(step("lint", "cart.py", "No errors found")),
    ),
    "coding: coder and reviewer": ("ping-pong", handing_round("coder", "reviewer")),
    "shopping: sales, billing and support": ("ping-pong", handing_round("sales", "billing", "support")),
    "trading: four desks": ("ping-pong", handing_round("analyst", "risk", "legal", "trader")),
    "trading: two agents that only talk": (
        "ping-pong",
        for_ever(step("", "Is it safe?", agent_id="trader"), step("", "What size?", agent_id="risk")),
    ),
}

HEALTHY = {
    "coding: polls a build": counting(
        lambda n: step("status", "build", f"{n * 6}% done", thought="Check it")
    ),
    "coding: pages through a log": counting(
        lambda n: step("log", {"page": n}, f"Lines from {n}00 on are fine")
    ),
    "coding: a retry that succeeds": [
        step("install", "numpy", "Error: timed out"),
        step("install", "numpy", "Error: timed out"),
        step("install", "numpy", "Installed"),
    ],
    "coding: saves many files, each with an ok": counting(lambda n: step("save", f"{FILES[n]}.py", "ok")),
    "coding: lints many files, all of them clean": counting(
        lambda n: step("lint", f"{FILES[n]}.py", "No errors found in this file", thought="Lint the next file")
    ),
    "coding: tests pass after each edit": [
        each
        for name in FILES
        for each in (step("edit", name, "ok"), step("pytest", "", "All 40 tests have passed"))
    ],
    "coding: fewer tests fail after each edit": [
        each
        for n, name in enumerate(FILES)
        for each in (step("edit", name, "ok"), step("pytest", "", f"Error: {20 - n} failed"))
    ],
    "coding: coder and reviewer, getting somewhere": counting(
        lambda n: step("work", "", "ok", agent_id=("coder", "reviewer")[n % 2], state={"revision": n // 2})
    ),
    "shopping: pages with a bare next": counting(lambda n: step("next", "", f"Items {n}1 to {n}9 of 400")),
    "shopping: checks the stock of many items": counting(
        lambda n: step("stock", n, "in stock", thought="Check the stock of the next item")
    ),
    "shopping: adds the same item many times": counting(
        lambda n: step("add", "egg", "Added", state={"egg": n})
    ),
    "shopping: widens a search until it finds something": [
        step("search", "red wool scarf XL", [], thought="Search for a scarf"),
        step("search", "red wool scarf", [], thought="Search for a scarf"),
        step("search", "wool scarf", ["Grey scarf"], thought="Search for a scarf"),
    ],
    "shopping: a supervisor deals out work": [
        each
        for name in FILES
        for each in (
            step("assign", "", "Over to the buyer", agent_id="supervisor"),
            step("buy", name, f"The order for {name} is placed", agent_id="buyer"),
        )
    ],
    "trading: polls a price that flickers": counting(
        lambda n: step("price", 7, 50 + n % 2, state={"held": 0})
    ),
    "trading: polls two books in turn": counting(
        lambda n: step("book", n % 2, {"bid": n}, state={"held": 0})
    ),
    "trading: buys in slices": counting(lambda n: step("buy", {"shares": 10}, "filled", state={"held": n})),
    "trading: an order fills at the third try": [
        step("buy", 7, "no liquidity", outcome="error", state=0),
        step("buy", 7, "no liquidity", outcome="error", state=0),
        step("buy", 7, "filled", state=10),
    ],
    "trading: looks at an empty inbox between jobs": [
        each for n in range(LENGTH) for each in (step("inbox", "", []), step("settle", n, "settled"))
    ],
}
