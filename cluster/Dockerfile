# From the repository's root: docker build -f cluster/Dockerfile -t flap:0.1.0 .
FROM python:3.11.13-slim-bookworm AS python

# CTranslate2 loads CUDA 12's cuBLAS, and DeepSpeed needs the nvcc of torch's CUDA.
FROM nvidia/cuda:12.6.3-devel-ubuntu24.04

# The libraries are Python's. Triton compiles with gcc and Python.h.
# Ray's launcher needs ssh and rsync, and KubeRay's probes need wget.
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
        ca-certificates g++ openssh-client rsync wget \
        libbz2-1.0 libexpat1 libffi8 liblzma5 libreadline8t64 libsqlite3-0 libssl3t64 \
    && rm -rf /var/lib/apt/lists/*

# Ubuntu's Python is 3.12, and constraints.txt was made with 3.11.
COPY --from=python /usr/local/bin /usr/local/bin
COPY --from=python /usr/local/include /usr/local/include
COPY --from=python /usr/local/lib /usr/local/lib
RUN ldconfig

# Torch comes first, because DeepSpeed's build looks for it. Its default build is for CUDA 13.
ARG TORCH_INDEX=https://download.pytorch.org/whl/cu126
WORKDIR /opt/flap
COPY constraints.txt .
RUN pip install --no-cache-dir -c constraints.txt --extra-index-url "$TORCH_INDEX" torch==2.13.0+cu126
COPY . .
RUN pip install --no-cache-dir -c constraints.txt . \
    && pip check \
    && python -c "import bz2, ctypes, lzma, sqlite3, ssl, torch; assert torch.version.cuda == '12.6'" \
    && python -c "import ctypes, ctranslate2, torch; ctypes.CDLL('libcublas.so.12')" \
    && test -f /usr/local/include/python3.11/Python.h

# The base image's `ubuntu`, by number, so that Kubernetes can tell that it isn't root.
USER 1000:1000
ENV HOME=/home/ubuntu RAY_AUTH_MODE=token RAY_USAGE_STATS_ENABLED=0 HF_HUB_DISABLE_TELEMETRY=1
WORKDIR /home/ubuntu
# Without this file, Ray's dashboard asks cloud metadata addresses for its provider.
RUN printf 'provider:\n  type: local\n' > ray_bootstrap_config.yaml
