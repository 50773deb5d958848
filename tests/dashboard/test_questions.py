import re
from pathlib import Path

import pytest

TEMPLATES = "\n".join(
    path.read_text("utf-8") for path in Path(__file__).parents[2].glob("templates/**/*.html")
)
# What cannot be taken back, takes something from a person, or lets orders go that were stopped.
ASK_FIRST = """
    unshare set-role remove-person reset-account revoke-token fire halt resume reinstate distrust-relation
    void book-difference clear-pause undo-rules cancel-investigation stop-drill stop-backtest
"""


@pytest.mark.parametrize("route", ASK_FIRST.split())
def test_a_button_asks_before_it_destroys(route):
    buttons = re.findall(rf"""hx-post="{{% url '{route}'[^>]*>""", TEMPLATES)
    assert buttons
    assert [button for button in buttons if "hx-confirm" not in button] == []
