# One run of the image's code, on a cluster that ends with it. README.md makes the secrets.
# It needs KubeRay 1.6 or newer, for `authOptions.secretName`.
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: flap-rotowire
spec:
  entrypoint: python -m flap run rotowire resources.gpus=8 --storage /shared/runs
  backoffLimit: 2 # Each try gets a new cluster, and goes on from the last checkpoint.
  shutdownAfterJobFinishes: true
  ttlSecondsAfterFinished: 60
  rayClusterSpec: # The same as in raycluster.yaml.
    rayVersion: "2.61.0"
    # This gives the operator the token. The pods set it too, so that none can start without it.
    authOptions: {mode: token, secretName: flap-ray-token}
    headGroupSpec:
      serviceType: ClusterIP
      rayStartParams:
        num-cpus: "0" # The head's cores are for the driver, which prepares data and scores.
        dashboard-host: 0.0.0.0
        object-store-memory: "4000000000"
      template:
        spec:
          securityContext: &user
            runAsNonRoot: true
            fsGroup: 1000
            fsGroupChangePolicy: OnRootMismatch
          containers:
            - name: ray
              image: &image registry.example.com/flap:0.1.0
              env: &env
                - {name: RAY_AUTH_MODE, value: token}
                - name: RAY_AUTH_TOKEN
                  valueFrom:
                    secretKeyRef: {name: flap-ray-token, key: auth_token}
                - name: HF_TOKEN
                  valueFrom:
                    secretKeyRef: {name: flap-hf-token, key: token, optional: true}
                - {name: RAY_USAGE_STATS_ENABLED, value: "0"}
                - {name: HF_HOME, value: /models}
                - {name: XDG_CACHE_HOME, value: /cache}
              ports:
                - {name: gcs-server, containerPort: 6379}
                - {name: dashboard, containerPort: 8265}
              resources:
                limits: {cpu: "8", memory: 32Gi}
              volumeMounts: &mounts
                - {name: shared, mountPath: /shared}
                - {name: models, mountPath: /models}
                - {name: cache, mountPath: /cache}
                - {name: shared-memory, mountPath: /dev/shm}
          volumes: &volumes
            - name: shared
              persistentVolumeClaim: {claimName: flap-shared}
            - name: models
              persistentVolumeClaim: {claimName: flap-models}
            - name: cache
              emptyDir: {}
            - name: shared-memory # For Ray's object store and NCCL.
              emptyDir: {medium: Memory, sizeLimit: 8Gi}
    workerGroupSpecs:
      - groupName: gpu
        # A fixed size: flap refuses a job that asks for more GPUs than it finds.
        replicas: 2
        minReplicas: 2
        maxReplicas: 2
        rayStartParams:
          object-store-memory: "4000000000"
        template:
          spec:
            securityContext: *user
            tolerations:
              - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
            containers:
              - name: ray
                image: *image
                env: *env
                resources:
                  limits: {cpu: "24", memory: 128Gi, nvidia.com/gpu: "4"}
                volumeMounts: *mounts
            volumes: *volumes
