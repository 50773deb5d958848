"""The review panel's place in the desk: its gate, its sittings, its objections and its drills."""
