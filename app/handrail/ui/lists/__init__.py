"""Task lists in the window: choosing one, starting its rows, and following them."""
