# Takes one Ready server of the Fleet, which Agones then keeps until it stops or is deleted.
apiVersion: allocation.agones.dev/v1
kind: GameServerAllocation
spec:
  selectors:
    - matchLabels:
        agones.dev/fleet: tilewire-sandbox
