"""The supervisor, one runner per session, and the gate. Commands in, snapshots out."""
