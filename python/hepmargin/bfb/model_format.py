"""What the stored form of a classifier fixes for the networks and their exports alike. See docs/bfb-files.md."""

# The measures of doubt, in the order of the stored quantiles.
MEASURES = ("mutual_information", "entropy", "variation_ratio", "variance")

# In the default network, no member's logit exceeds the lowest V of the fixed fields by more than this. So no member
# doubts a fixed field whose V is far below zero, and C++ may skip the layers for such a point.
MAX_ABOVE_FIXED = 20.0
