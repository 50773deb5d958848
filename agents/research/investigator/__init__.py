"""The investigator: a language model that suggests relations and trades, and decides nothing.

No tool of the model trusts or trades, so instructions hidden in a market's text can at most waste tokens or
put a misleading suggestion before a person. Code refutes what it can before anyone is asked, and the loop
guard sees every step. The same question gets its earlier answer while the rules that were read stay the
same, unless that answer looked at prices or read no rules.
"""
