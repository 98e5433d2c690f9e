"""Looking after a lake for years: watching for dumps, comparing versions, finding damage, freeing space."""
