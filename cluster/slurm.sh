#!/usr/bin/env bash
# Starts Ray on a Slurm job's nodes, and runs one flap command there. With flap's environment active:
#
#   sbatch cluster/slurm.sh run rotowire resources.gpus=8 --data /shared/rotowire --storage /shared/runs
#
# HEAD_IP is the first node's address, if the others can't reach the first one of `hostname -I`.
#SBATCH --job-name=flap
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=1
#SBATCH --gpus-per-node=4
#SBATCH --cpus-per-task=24
#SBATCH --mem=128G
#SBATCH --time=48:00:00
#SBATCH --requeue
#SBATCH --open-mode=append
set -euo pipefail

if [[ -z ${SLURM_JOB_ID:-} || $# -eq 0 ]]; then
    echo "usage: sbatch cluster/slurm.sh run|sweep|doctor ARGUMENT..." >&2
    exit 2
fi

# The token lives in this job's environment alone.
RAY_AUTH_TOKEN=$(python -c 'import secrets; print(secrets.token_hex(32))')
export RAY_AUTH_TOKEN RAY_AUTH_MODE=token RAY_USAGE_STATS_ENABLED=0
export XDG_CACHE_HOME=${XDG_CACHE_HOME:-$HOME/.cache}

# Ray's dashboard process asks cloud metadata addresses for its provider, unless its home folder
# has this file. So the head gets a home of its own, with links to all that is in the real one.
folder=$(mktemp -d "${RAY_TMPDIR:-/tmp}/flap-XXXXXX")
mkdir "$folder/home"
find "$HOME/" -mindepth 1 -maxdepth 1 ! -name ray_bootstrap_config.yaml \
    -exec ln -s -t "$folder/home" {} +
printf 'provider:\n  type: local\n' >"$folder/home/ray_bootstrap_config.yaml"

# This script runs on the first node. Slurm ends the steps below when it exits.
head_ip=${HEAD_IP:-$(hostname -I | cut -d ' ' -f 1)}
port=$((20000 + SLURM_JOB_ID % 10000))
on_node=(srun --nodes=1 --ntasks=1 --cpus-per-task="$SLURM_CPUS_PER_TASK")
start=(ray start --block --num-cpus="$SLURM_CPUS_PER_TASK" --object-store-memory=4000000000
    --min-worker-port=0 --max-worker-port=0 --dashboard-agent-listen-port=0)

"${on_node[@]}" --nodelist="$SLURMD_NODENAME" env HOME="$folder/home" "${start[@]}" --head \
    --node-ip-address="$head_ip" --port="$port" --temp-dir="$folder/ray" \
    --include-dashboard=false --disable-usage-stats &
until [[ -s $folder/ray/ray_current_cluster ]]; do
    if ! kill -0 $! 2>/dev/null || ((SECONDS > 300)); then
        echo "Ray's head didn't start." >&2
        exit 1
    fi
    sleep 1
done

for node in $(scontrol show hostnames "$SLURM_JOB_NODELIST"); do
    if [[ $node != "$SLURMD_NODENAME" ]]; then
        "${on_node[@]}" --nodelist="$node" "${start[@]}" --address="$head_ip:$port" &
    fi
done

export RAY_ADDRESS=$head_ip:$port
python - "$SLURM_JOB_NUM_NODES" <<'PYTHON'
import sys
import time

import ray

ray.init()
wanted, deadline = int(sys.argv[1]), time.monotonic() + 300
while (found := sum(node["Alive"] for node in ray.nodes())) < wanted:
    if time.monotonic() > deadline:
        sys.exit(f"Only {found} of {wanted} nodes joined Ray.")
    time.sleep(1)
PYTHON

python -m flap "$@"
