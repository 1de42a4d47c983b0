"""The query worker, which answers hooks and clients.

It has three lanes, each a thread with its own view of the store. Clients' questions take one. Prompts take
another, since they need the model. The third has every other hook, so that nothing slow is ahead of a guard.
"""
