# A small theatre that the audience enters, with seats, things to pick up and two scripted actors.
# Open http://127.0.0.1:3000 in two windows to meet yourself. The control room is at /control.
version: 1

sources:
  - {type: scripted, act: dance, performer: Dancer, position: [0, -1.2, 0]}
  - {type: scripted, act: gesture, performer: Narrator, position: [0.5, 1.2, 0], height: 1.82}

venue:
  seat_rows: 3
  seats_per_row: 8
  spawns: [[3.8, 0, 0, 180]]    # Between the front row and the props: x, y, z and yaw
  # With gateway.assets set, a glTF stage and glTF or VRM avatars:
  # stage: theatre.glb
  # avatars: {Dancer: avatars/dancer.vrm}

props:
  - {name: crate, position: [2.6, -1.4, 0.25], size: 0.5, yaw: 20, fall: true, bounce: 0.1}
  - name: ball
    shape: sphere
    colour: "#d8483c"
    size: 0.25
    position: [2.6, 0.9, 1.5]
    fall: true
    bounce: 0.7
    reach: 10
    return_after: 30
  - {name: gem, colour: "#4db8ff", size: 0.18, position: [2.6, 0, 1.3], spin: 60, return_after: 30}
  # A snowman, which moves and scales as one
  - {name: belly, shape: sphere, colour: "#eef2f9", size: 0.45, position: [2.2, 2, 0.225], group: snowman, fall: true}
  - {name: head, shape: sphere, colour: "#eef2f9", size: 0.3, position: [2.2, 2, 0.56], group: snowman}
  - {name: hat, shape: cylinder, colour: "#30343f", size: 0.16, position: [2.2, 2, 0.77], group: snowman}
  - {name: drum, shape: cylinder, colour: "#e0b040", size: 0.4, position: [-1, 0, 0.2], held_by: performers, fall: true}
  # Any ROS node can fly this one: see docs/props.md
  - {name: lantern, shape: sphere, colour: "#ffd84d", position: [0, 0, 2.8], held_by: nobody}

cues: [house lights down, curtain, house lights up]

gateway:
  port: 3000
  # assets: assets
