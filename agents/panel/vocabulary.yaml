# Pairs of near-synonyms that settle a market differently. A drill swaps either for the other.

source:
  - [Binance, Coinbase]
  - [Reuters, Bloomberg]
  - [official, preliminary]
  - [primary, sole]
  - [credible reporting, social media]
  - [exchange, broker]
time:
  - [ET, UTC]
  - [AM, PM]
  - [noon, midnight]
  - [before, after]
  - [business day, calendar day]
  - [stoppage time, extra time]
measure:
  - [touches, closes at]
  - [close, open]
  - [high, average]
  - [greater, lower]
  - [or more, exactly]
  - [goals, shots]
  - [points, baskets]
  - [announced, completed]
  - [final, provisional]
cancellation:
  - [canceled, suspended]
  - [postponed, abandoned]
  - [remain open, be void]
  - [forfeit, retirement]
