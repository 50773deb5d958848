"""The investigator: a language model that suggests relations and trades, and decides nothing."""
