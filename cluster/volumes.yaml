# What outlives a cluster. Name a storage class that several nodes can write to at once.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: flap-shared # Data, the stage cache and the runs, at /shared.
spec:
  accessModes: [ReadWriteMany]
  storageClassName: shared-files
  resources:
    requests: {storage: 200Gi}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: flap-models # Hugging Face's cache, at /models.
spec:
  accessModes: [ReadWriteMany]
  storageClassName: shared-files
  resources:
    requests: {storage: 100Gi}
