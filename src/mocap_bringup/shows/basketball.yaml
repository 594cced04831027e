# Shooting practice. The origin is on the free-throw line, with the hoop toward +x.
# To play, put your own source in place of the scripted one, take `assist` out, and open
# http://127.0.0.1:3000/?behind=YOUR_NAME&replay=auto
version: 1

sources:
  - {type: scripted, act: shoot, performer: Shooter, height: 1.88}
  # - {type: xsens, port: 9763}

games:
  - type: basketball
    assist: 0.8    # From 0 (all the player's own) to 1 (the ideal shot)

gateway:
  port: 3000
