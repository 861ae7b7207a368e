"""Nucleosynthetic yields: tables by channel and study, the sets that they make up, and constant yields."""
