# An Xsens suit on stage, for an audience on this machine.
# In MVN, turn on the network streamer with "Position + Orientation (Quaternion)".
version: 1

sources:
  - type: xsens
    port: 9763
    # host: 0.0.0.0    # If MVN runs on another computer

gateway:
  port: 3000
