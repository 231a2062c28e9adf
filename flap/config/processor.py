"""What this machine's processor can do."""


def cpu_has_bf16() -> bool:
    """Without these instructions bf16 is emulated, and far slower than fp32."""
    import torch

    capabilities = torch.cpu.get_capabilities()
    return bool(capabilities.get("avx512_bf16") or capabilities.get("amx_bf16"))
