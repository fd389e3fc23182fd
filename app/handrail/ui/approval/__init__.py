"""The approval dialog: one proposal, shown so that it can be judged at a glance."""
