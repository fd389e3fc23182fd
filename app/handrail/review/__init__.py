"""What informs a decision: targets, risk, screen comparison, grants and rules. No I/O."""
