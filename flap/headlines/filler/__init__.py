"""The filler: the ranker, helped by a pretrained encoder where the trees are unsure."""
