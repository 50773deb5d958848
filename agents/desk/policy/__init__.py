"""What an agent may do: rules, limits, safety checks, pauses, the kill switch and the loop guard."""
