# Two boxers, each at the origin of a room of their own. The game stands them face to face.
# To fight, put your own source in place of either, or invite a remote performer.
version: 1

sources:
  - {type: scripted, name: Champion, act: box}
  - {type: scripted, name: Challenger, act: box, phase: 6}
  # - {type: xsens, port: 9763}

games:
  - type: boxing
    distance: 0.7       # Between the two heads as a round starts, metres
    rounds: 3
    round_seconds: 48
    rest_seconds: 12
    rematch: true
    punch_speed: 1.5    # The scripted boxers only spar; the default is 2
    latency: 0.1        # How late a boxer sees the other, seconds

gateway:
  port: 3000
