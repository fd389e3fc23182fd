"""The commands. `main` lists them."""
