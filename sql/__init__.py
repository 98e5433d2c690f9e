"""One SELECT per derived table, in folders by subject."""
