"""The real desk and the real broker against the local exchange, with everything going wrong by seed."""

import pytest

pytest.register_assert_rewrite(
    "tests.campaign.campaign", "tests.campaign.meddling", "tests.campaign.promises"
)
