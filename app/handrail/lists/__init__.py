"""Task lists: reading one, choosing the rows to run, and setting results beside them."""
