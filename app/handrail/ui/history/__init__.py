"""Past sessions: finding and replaying them, their evidence, and the figures on how people decide."""
