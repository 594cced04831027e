# Two boxers, each in front of a Kinect v2. The Kinect needs Windows, so each PC sends its boxer:
#   mocap token kinect_boxing.yaml --role performer --name Red
#   mocap send kinect LINK --calibrate n --smoothing 2
# To try it with no sensor, send a recording:
#   mocap send bvh http://127.0.0.1:3000 --file boxing.bvh --performer Red --loop
version: 1

games:
  - type: boxing
    latency: 0.15    # A Kinect adds about two frames to the network's delay

gateway:
  port: 3000
  # For PCs other than this one:
  # host: 0.0.0.0
  # secret_file: kinect_boxing.secret
