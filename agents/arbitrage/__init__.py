"""Finding baskets that win whatever happens: a screen, a solver and an exact verifier.

The screen and the solver work in floats, and only the verifier's decimals prove anything. Outcomes are
never listed: a group is compiled into a small graph of choices, which groups of one shape share. Where
there is no small graph, a basket is added up from those of single relations. That, and the limit in steps
on every search, can miss profit but never invent it.

Anything follows from a contradiction, a sure profit included. So a group whose relations no outcome
satisfies is refused, and one too tangled to check for that is never traded.
"""
