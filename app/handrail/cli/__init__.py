"""The way in: the commands, and the wiring of the parts."""
