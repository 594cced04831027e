# Actors in other cities, on one stage. The control room is at /control.
# Fill in the last lines, then:
#   mocap token remote_theatre.yaml --role operator                  your own link
#   mocap token remote_theatre.yaml --role performer --name Hamlet   a link for each actor
#   mocap send xsens LINK                                            on the actor's own PC
version: 1

cast:
  - {name: Hamlet, performer: Hamlet, position: [0, -1, 0], understudy: idle}
  - {name: Ophelia, performer: Ophelia, position: [0, 1, 0], understudy: idle}
  - {name: Prompter, performer: Prompter, position: [3, 0, 0], yaw: 180, seen_by: performers}

cues: [house lights down, curtain, blackout, house lights up]

record: true

gateway:
  port: 3000
  playout_delay: 0.25    # A little more than the furthest actor's delay
  # For anyone beyond this machine:
  # host: 0.0.0.0
  # secret_file: remote_theatre.secret
  # certificate: fullchain.pem
  # private_key: privkey.pem
  # public_url: https://stage.example.org:3000
