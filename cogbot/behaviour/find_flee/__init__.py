"""Learning from reward what to approach and what to back away from. `behaviour` joins the parts.

Seeing:    `changes` and `salience` propose boxes, `looks` describes them, and `things` follows them.
Choosing:  `attention` admits things, and `choice` runs the network on them.
Learning:  `credit` gives a reward to a thing, `memory` sorts lessons into `kinds`, and `store` keeps those.
Acting:    `head` and `base` turn a decision into orders.
"""
