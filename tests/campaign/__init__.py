"""The real desk and the real broker against the local exchange, with everything going wrong by seed.

`test_campaign` simulates its crashes in one process, while a script plays the person. `test_every_crash`
has one at each step of a repaired basket in turn. `test_real_desk` flushes Redis and kills a real orders
worker, and then searches the database, checkpoints, Redis traffic, logs and pages for secrets.
"""

import pytest

pytest.register_assert_rewrite(
    "tests.campaign.campaign", "tests.campaign.meddling", "tests.campaign.promises"
)
