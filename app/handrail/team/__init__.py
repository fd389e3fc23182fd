"""A team: one PostgreSQL journal, workers that run the sessions, and a desk for each reviewer."""
