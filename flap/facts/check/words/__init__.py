"""Claims that words make. Each `*_cues.py` has the words, and each `*_claims.py` judges them."""
