# Penalties. The origin is the spot, with the goal toward +x.
# Kicks need measured feet, so this listens for a suit. Meanwhile a scripted player dribbles.
version: 1

sources:
  - {type: xsens, port: 9763}
  - {type: scripted, act: walk, performer: Dribbler, position: [2, 4, 0]}

games:
  - type: football
    kick_speed: 5.5    # Lower it for a child, or a small room

gateway:
  port: 3000
