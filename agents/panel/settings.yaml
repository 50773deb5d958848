# The review panel's settings. A file of your own needs only the keys that it changes.

# How seats behave: "workflow" needs no model, "agent" asks the configured one.
mode: workflow
# Other modes for single seats, by number from 1. For example {1: agent, 3: agent}.
seats: {}
# One seat at most goes out in a round. A review that reaches this limit is undecided.
rounds: 12
# How many seats may be voting, and so asking the model, at one time.
votes_at_once: 4

agent:
  # From this belief on, a seat acts as an odd one. From one minus it down, as one of the majority.
  confident: 0.7
  # How many earlier rounds of speeches and of its own notes a seat is reminded of.
  memory: 3
  max_tokens: 2000

# The pool that seats take their names from.
names: [Alder, Birch, Cedar, Elm, Fir, Hazel, Holly, Juniper, Larch, Linden, Maple, Oak,
        Olive, Pine, Poplar, Rowan, Spruce, Sumac, Teak, Walnut, Willow, Yew, Aspen, Beech, Cherry, Laurel]

# A file of word pairs for drills, relative to this one. Without it, the built-in pairs are used.
vocabulary: null
