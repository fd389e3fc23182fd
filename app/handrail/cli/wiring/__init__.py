"""The real parts, joined up for the commands and the window alike."""
