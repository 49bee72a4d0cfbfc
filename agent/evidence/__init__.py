"""Sources, the passages chosen from them, and the check of citations against them."""
