"""Reviews, drills and the investigator."""
