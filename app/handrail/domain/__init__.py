"""The words and rules that all parts share. No I/O."""
