"""Set-up and pool administration."""
