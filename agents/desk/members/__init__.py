"""The people of a desk, and how they prove who they are."""
