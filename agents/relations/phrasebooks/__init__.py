"""The wording that each reader is known to read rightly."""
