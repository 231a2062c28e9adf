#!/usr/bin/env bash
# A Ray head and worker nodes on this machine, at 127.0.0.1, until Ctrl-C.
set -euo pipefail

usage() {
    cat >&2 <<'TEXT'
usage: cluster/local.sh [WORKER_NODES [CPUS_EACH]]     (default: 2 nodes with 1 CPU each; at most 99)

  DASHBOARD_PORT  the port that takes jobs (default: 8265)
  RAY_AUTH_TOKEN  the token (default: a new one, in a file that only you can read)
TEXT
    exit 2
}

workers=${1:-2} cpus=${2:-1} port=${DASHBOARD_PORT:-8265}
[[ $# -le 2 && $workers =~ ^[1-9][0-9]?$ && $cpus =~ ^[1-9][0-9]?$ && $port =~ ^[0-9]+$ ]] || usage
if ! command -v ray >/dev/null || ! command -v python >/dev/null; then
    echo "There is no ray on PATH. First: source .venv/bin/activate" >&2
    exit 2
fi

# Not under TMPDIR, which can be too long for the path of a socket.
folder=$(mktemp -d "${RAY_TMPDIR:-/tmp}/flap-XXXXXX")
nodes=() # Each node's process group.

signal_nodes() {
    local node status=1
    for node in "${nodes[@]}"; do
        if kill "-$1" -- "-$node" 2>/dev/null; then status=0; fi
    done
    return "$status"
}

# `ray stop` would end every Ray on the machine.
finish() {
    trap '' INT TERM HUP
    local deadline=$((SECONDS + 10))
    # A node that died took its group with it, and that id may now be another's.
    mapfile -t nodes < <(jobs -pr)
    signal_nodes TERM || true
    while signal_nodes 0 && ((SECONDS < deadline)); do sleep 0.2; done
    signal_nodes KILL || true
    wait
    rm -rf "$folder"
}
trap finish EXIT
trap 'exit 129' HUP
trap 'exit 130' INT
trap 'exit 143' TERM

start_node() {
    local name=$1 deadline=$((SECONDS + 180))
    local log=$folder/$name.log
    shift
    set -m # A process group of its own.
    "$@" --block --node-ip-address=127.0.0.1 --num-gpus=0 --object-store-memory=300000000 \
        --min-worker-port=0 --max-worker-port=0 --dashboard-agent-listen-port=0 \
        </dev/null >"$log" 2>&1 &
    nodes+=($!)
    set +m
    until grep -qs 'block forever' "$log"; do
        if ! kill -0 "${nodes[-1]}" 2>/dev/null || ((SECONDS > deadline)); then
            echo "$name didn't start:" >&2
            cat "$log" >&2
            exit 1
        fi
        sleep 0.2
    done
    echo "$name is process group ${nodes[-1]}"
}

token_advice="# with the same RAY_AUTH_TOKEN"
if [[ -z ${RAY_AUTH_TOKEN:-} ]]; then
    (umask 077 && python -c 'import secrets; print(secrets.token_hex(32))' >"$folder/token")
    RAY_AUTH_TOKEN=$(<"$folder/token")
    token_advice="RAY_AUTH_TOKEN=\$(cat $(printf %q "$folder/token"))"
fi
export RAY_AUTH_TOKEN RAY_AUTH_MODE=token RAY_USAGE_STATS_ENABLED=0
# Despite its name, this makes 127.0.0.1 a node's address on every system.
export RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER=0
export GLOO_SOCKET_IFNAME=lo NCCL_SOCKET_IFNAME=lo AWS_EC2_METADATA_DISABLED=true
export no_proxy=127.0.0.1,localhost,::1${no_proxy:+,$no_proxy}
export XDG_CACHE_HOME=${XDG_CACHE_HOME:-$HOME/.cache}
unset RAY_ADDRESS

# Ray's dashboard process asks cloud metadata addresses for its provider, unless its home folder
# has this file. So the head gets a home of its own, with links to all that is in the real one.
mkdir "$folder/home"
if [[ -d $HOME ]]; then
    find "$HOME/" -mindepth 1 -maxdepth 1 ! -name ray_bootstrap_config.yaml \
        -exec ln -s -t "$folder/home" {} +
fi
printf 'provider:\n  type: local\n' >"$folder/home/ray_bootstrap_config.yaml"

# Ray Client's server can't be turned off, and its default port may be taken.
client_port=$(python -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
start_node head env HOME="$folder/home" ray start --head --num-cpus=0 --port=0 \
    --ray-client-server-port="$client_port" --temp-dir="$folder/ray" --disable-usage-stats \
    --include-dashboard=true --dashboard-host=127.0.0.1 --dashboard-port="$port"
address=$(<"$folder/ray/ray_current_cluster")

# `ray start` either refuses a second node, or swaps 127.0.0.1 for the machine's outer address.
ray_on_loopback='
from ray._private import ray_constants, services
from ray.scripts.scripts import main
ray_constants.ENABLE_RAY_CLUSTER = True
services.get_node_ip_address = lambda address=None: "127.0.0.1"
main()'
# Nodes that share a --temp-dir each delete and unpack a job's folder, while its driver runs in it.
for number in $(seq "$workers"); do
    start_node "worker-$number" python -c "$ray_on_loopback" start \
        --address="$address" --num-cpus="$cpus" --temp-dir="$folder/$number"
done

cat <<TEXT
Ray is ready at $address, with its logs in $folder. Ctrl-C ends it. In another shell:

  export RAY_AUTH_MODE=token $token_advice
  flap submit --address http://127.0.0.1:$port -- run quickstart --storage "\$PWD/runs"
TEXT

if ! wait "${nodes[0]}"; then
    echo "The head has stopped:" >&2
    tail -n 20 "$folder/head.log" >&2
    exit 1
fi
