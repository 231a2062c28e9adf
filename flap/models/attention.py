"""Which of torch's attention kernels our models may use."""


def avoid_cudnn_attention() -> None:
    """For the whole process. Every function that loads a model calls it.

    From the H100 on, torch prefers cuDNN's kernel, which builds a plan for each new shape. Nearly
    every batch and every step of decoding has its own shape. The other fused kernels need no plan.
    """
    import torch

    torch.backends.cuda.enable_cudnn_sdp(False)
