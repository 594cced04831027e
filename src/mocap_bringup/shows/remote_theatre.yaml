# Actors in other cities, on one stage, before a seated audience.
# The control room is at /control.
# An actor speaks by opening their link in a browser. Fill in the last lines, then:
#   mocap token remote_theatre.yaml --role operator                  your own link
#   mocap token remote_theatre.yaml --role performer --name Hamlet   a link for each actor
#   mocap token remote_theatre.yaml                                  a link for the audience
#   mocap send xsens LINK                                            on the actor's own PC
version: 1

cast:
  - {name: Hamlet, performer: Hamlet, position: [0, -1, 0], understudy: idle}
  - {name: Ophelia, performer: Ophelia, position: [0, 1, 0], understudy: idle}
  - {name: Prompter, performer: Prompter, position: [3, 0, 0], yaw: 180, seen_by: performers}

venue:
  seat_rows: 5
  seats_per_row: 12
  audience_seen_by: performers    # The actors see the house, and the house sees only the play
  # With gateway.assets set:
  # stage: elsinore.glb
  # avatars: {Hamlet: hamlet.vrm, Ophelia: ophelia.vrm}

props:
  - {name: skull, shape: sphere, colour: "#e8e0cc", size: 0.2, position: [1, 0, 0.1], held_by: performers, fall: true}

cues: [house lights down, curtain, blackout, house lights up]

record: true

gateway:
  port: 3000
  playout_delay: 0.25    # A little more than the furthest actor's delay
  # assets: assets
  # For anyone beyond this machine:
  # host: 0.0.0.0
  # secret_file: remote_theatre.secret
  # certificate: fullchain.pem
  # private_key: privkey.pem
  # public_url: https://stage.example.org:3000
