"""The agent: Agent Framework's computer use behind the `Agent` seam."""
