# The show that compose.yaml runs. Put your own sources in place of the scripted ones.
version: 1

sources:
  - {type: scripted, act: shoot, performer: Shooter, height: 1.88}
  # - {type: xsens, host: 0.0.0.0, port: 9763}    # And publish 9763/udp in compose.yaml

games:
  - {type: basketball, assist: 0.8}

gateway:
  host: 0.0.0.0    # Within the container. compose.yaml decides who can reach it
  port: 3000
  secret_file: /secrets/show.secret
  nats: nats://nats:4222
