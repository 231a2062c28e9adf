# `flap serve` with the image's code, on two nodes with a GPU each. README.md makes the secrets.
# It needs KubeRay 1.6 or newer, for `authOptions.secretName`.
apiVersion: ray.io/v1
kind: RayService
metadata:
  name: flap-serve
spec:
  serveConfigV2: |
    http_options: {host: 0.0.0.0, port: 8000}
    applications:
      - name: flap
        import_path: flap.serving.server:application
        args: # The arguments of flap.serve, but for host, port and address.
          runs: [/shared/runs/rotowire]
          replicas: 2
          gpus: 2
          threads: 4
  rayClusterConfig:
    rayVersion: "2.61.0"
    # This gives the operator the token. The pods set it too, so that none can start without it.
    authOptions: {mode: token, secretName: flap-ray-token}
    headGroupSpec:
      serviceType: ClusterIP
      rayStartParams:
        num-cpus: "0" # No model runs on the head.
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
                - name: FLAP_SERVE_TOKEN
                  valueFrom:
                    secretKeyRef: {name: flap-serve-token, key: token}
                - {name: RAY_USAGE_STATS_ENABLED, value: "0"}
                - {name: HF_HOME, value: /models}
                - {name: XDG_CACHE_HOME, value: /cache}
              ports:
                - {name: serve, containerPort: 8000}
                - {name: gcs-server, containerPort: 6379}
                - {name: dashboard, containerPort: 8265}
              resources:
                limits: {cpu: "4", memory: 16Gi}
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
            - name: shared-memory # For Ray's object store.
              emptyDir: {medium: Memory, sizeLimit: 8Gi}
    workerGroupSpecs:
      - groupName: gpu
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
                  limits: {cpu: "6", memory: 32Gi, nvidia.com/gpu: "1"}
                volumeMounts: *mounts
            volumes: *volumes
