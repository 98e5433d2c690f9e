FROM pairings
