# Shooting practice. The origin is on the free-throw line, with the hoop toward +x.
# A scripted player shoots. To play yourself, see docs/guides/player.md
version: 1

sources:
  - {type: scripted, act: shoot, performer: Shooter, height: 1.88}
  # - {type: xsens, port: 9763}

games:
  - type: basketball
    assist: 0.8    # From 0 (all the player's own) to 1 (the ideal shot)

gateway:
  port: 3000
