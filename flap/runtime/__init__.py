"""Ray and DeepSpeed. No other package imports them."""
