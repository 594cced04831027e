version: 1
sources:
  - {type: xsens, name: suit, host: 0.0.0.0, port: 9763, position: [1, 2, 0], yaw: 90, smoothing: 1}
  - {type: bvh, file: dance.bvh, performer: ghost, loop: true}
games: [{type: basketball, assist: 0.5}, boxing, football]
body: {method: procedural}
gestures: {file: gestures.json}
outputs: [vmc, vrchat]
cast: [{name: Hamlet, source: suit, understudy: idle}]
cues: [curtain]
venue: {seat_rows: 2}
props: [{name: crate, fall: true}]
viz: [markers, tf]
record: {folder: takes}
worlds:
  archive: {replay: {take: ../scripted, loop: true}}
gateway: {port: 3001, secret_file: show.secret}
ros_network: false
