"""The code that runs in a worker. It imports nothing from the rest of Dogeared."""
