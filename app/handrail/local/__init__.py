"""The local computer and the practice agent, which run in a child process."""
