"""Handrail: people supervise computer-use agents."""
