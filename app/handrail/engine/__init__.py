"""The supervisor, one runner per session, and the gate. Commands in, snapshots out.

To follow one step, read `step`, then `commands` for the reviewer's decision, then `gate`.
"""
