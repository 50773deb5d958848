"""What an agent may do: rules, limits, safety checks, halts and pauses."""
