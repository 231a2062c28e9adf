# For Ray's cluster launcher: an on-demand head, and 8 spot GPUs on two workers. Storage is S3.
# Set the image, its registry, the AMI and both instance profiles.
# cluster/README.md has the commands.
cluster_name: flap
# `ray up` copies this machine's token to every node.
auth_mode: token
max_workers: 2

provider:
  type: aws
  region: us-west-2
  cache_stopped_nodes: false
auth:
  ssh_user: ubuntu

docker:
  image: registry.example.com/flap:0.1.0
  container_name: flap
  run_options:
    - --ulimit nofile=65536:65536
    - --shm-size=8g
    - --env AWS_DEFAULT_REGION=us-west-2

# Each node pulls the image after these. This login is for ECR, with the AMI's `aws` and the node's
# role. Change it for another registry, or remove it for a public image.
initialization_commands:
  - >-
    aws ecr get-login-password --region us-west-2
    | docker login --username AWS --password-stdin registry.example.com

head_node_type: head
available_node_types:
  head:
    resources: {CPU: 0} # The head's cores are for the driver, which prepares data and scores.
    node_config:
      InstanceType: m6i.2xlarge
      # Ray's default role lacks iam:PassRole on the workers' role, so it couldn't launch them.
      IamInstanceProfile: {Name: flap-head}
      # Ubuntu with Docker, NVIDIA's container toolkit and a driver for CUDA 12.6.
      ImageId: &ami ami-REPLACE
      BlockDeviceMappings: &disk
        - DeviceName: /dev/sda1
          Ebs: {VolumeSize: 300, VolumeType: gp3}
  gpu:
    # A fixed size: flap refuses a job that asks for more GPUs than it finds.
    min_workers: 2
    max_workers: 2
    resources: {CPU: 48, GPU: 4}
    node_config:
      InstanceType: g5.12xlarge
      InstanceMarketOptions: {MarketType: spot}
      # This role must read and write the storage bucket.
      IamInstanceProfile: {Name: flap-worker}
      ImageId: *ami
      BlockDeviceMappings: *disk

# The launcher's default would install a nightly Ray.
setup_commands: []
head_setup_commands:
  - pip install --user boto3==1.44.5

# Each node's container holds only this cluster's Ray, which a second `ray up` must stop.
head_start_ray_commands:
  - ray stop
  - >-
    ray start --head --port=6379 --dashboard-host=127.0.0.1 --disable-usage-stats
    --object-store-memory=4000000000 --autoscaling-config=~/ray_bootstrap_config.yaml
worker_start_ray_commands:
  - ray stop
  - ray start --address=$RAY_HEAD_IP:6379 --object-store-memory=4000000000
