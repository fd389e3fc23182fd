"""The Sessions tab: the list, and everything about the selected session."""
