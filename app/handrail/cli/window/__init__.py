"""Opening the window, and what it is handed."""
