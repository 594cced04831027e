# Legs for someone who has only a headset and two controllers, sent on to VRChat as trackers.
# Turn OSC on in VRChat, and calibrate full-body tracking there. If SteamVR is on another PC,
# take the source out, and run there:  mocap send headset LINK
version: 1

sources:
  - type: headset

outputs:
  - type: vrchat
    # host: 192.168.1.20    # If VRChat runs on another PC
  # - type: vmc             # For a VTuber's avatar

gateway:
  port: 3000
