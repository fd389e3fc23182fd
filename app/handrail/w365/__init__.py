"""Windows 365 for Agents: sign-in, checkout, MCP and pools."""
