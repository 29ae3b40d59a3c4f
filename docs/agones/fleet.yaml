apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: tilewire-sandbox
spec:
  replicas: 2
  template:
    spec:
      ports:
        - name: default
          portPolicy: Dynamic
          containerPort: 7777
          # UDP for QUIC, and TCP for players whose network blocks that.
          protocol: TCPUDP
      health:
        # Longer than it takes to make or load the world: no health is sent before that.
        initialDelaySeconds: 30
        periodSeconds: 5
        failureThreshold: 3
      template:
        spec:
          # The time from SIGTERM to SIGKILL, in which the server saves.
          terminationGracePeriodSeconds: 30
          securityContext:
            # The group of the image's user. Without it, only root can write to a persistent volume.
            fsGroup: 1000
          containers:
            - name: server
              # Replace this with the name under which you pushed the image.
              image: tilewire-sandbox:0.1.0
              args: [--world, /data/world, --key, /key/key.pem, --max-players, "32"]
              resources:
                requests:
                  cpu: 500m
                  memory: 256Mi
                limits:
                  memory: 512Mi
              volumeMounts:
                - name: data
                  mountPath: /data
                - name: key
                  mountPath: /key
                  readOnly: true
          volumes:
            # It ends with the pod, and so does the world.
            - name: data
              emptyDir: {}
            - name: key
              secret:
                secretName: tilewire-key
                defaultMode: 0440
