"""Practice: small business sites, and a scripted agent that works them."""
