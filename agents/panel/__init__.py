"""The review panel: finds the market whose fine print is the odd one out.

It plays Who Is Spy. Each market of one family has a seat, with its rules as its secret. Seats speak in turn
and vote at once, and none sees a price or another's secret. Fewer than three are joined by siblings from
their events. Across families, only what the relation rests on is compared, where both markets state it.

In `workflow` mode any difference counts, even a harmless rewording, unless the questions explain it or it
is one of form: case, punctuation, articles, plurals, the order of whole sentences, or the way a number or a
time is written. Names are judged by their place and not their meaning, so "Frankfurt Nvidia" passes for
"Nvidia". "End of month" is not read as a date, and CET against CEST is always a difference.
"""
