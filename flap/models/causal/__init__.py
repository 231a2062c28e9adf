"""A decoder-only model: QLoRA, DPO and decoding."""
