"""Embed a small graph of two teams and ask who is near whom."""

import netemb

edges = [
    ("ada", "ben"), ("ada", "cleo"), ("ben", "cleo"), ("ben", "dev"), ("cleo", "dev"),
    ("dev", "eve"),
    ("eve", "finn"), ("eve", "gus"), ("finn", "gus"), ("finn", "hana"), ("gus", "hana"),
]  # fmt: skip

emb = netemb.train(edges, seed=0, progress=False)
print(emb)
for node in ("ada", "hana"):
    nearest = ", ".join(f"{other} ({score:.2f})" for other, score in emb.most_similar(node, k=3))
    print(f"nearest to {node}: {nearest}")
