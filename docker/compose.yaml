# A show, NATS and two edges:
#   docker compose --file docker/compose.yaml up --build
# The operator's link is in the log of `invite`. See docs/setup.md.
name: mocap

x-gateway: &gateway
  init: true
  restart: unless-stopped
  depends_on:
    invite: {condition: service_completed_successfully}
    nats: {condition: service_started}

x-edge: &edge
  <<: *gateway
  image: mocap-edge
  pull_policy: never
  command: [edge, /show/show.yaml]
  volumes: [./show.yaml:/show/show.yaml:ro, secrets:/secrets:ro]

x-health: &health
  test:
    - CMD
    - python3
    - -c
    - from urllib.request import urlopen; urlopen("http://127.0.0.1:3000/health")
  interval: 5s
  start_period: 2m  # The first start compiles the codec

services:
  # Makes the secret that every gateway checks links with, unless the volume has one.
  invite:
    image: mocap-edge
    pull_policy: never
    build: {context: .., dockerfile: docker/edge.Dockerfile}
    command: [token, /show/show.yaml, --role, operator, --name, Operator]
    volumes: [./show.yaml:/show/show.yaml:ro, secrets:/secrets]

  # Its port is not published, because whoever reaches it can do all that an operator can.
  nats:
    image: nats:2-alpine
    restart: unless-stopped

  show:
    <<: *gateway
    image: mocap
    pull_policy: never
    build: {context: .., dockerfile: docker/show.Dockerfile, shm_size: 512m}
    command: [run, /show/show.yaml]
    shm_size: 512m
    volumes: [./show.yaml:/show/show.yaml:ro, secrets:/secrets:ro, home:/home/mocap]
    healthcheck: *health
    ports: ["127.0.0.1:3000:3000"]

  edge1:
    <<: *edge
    healthcheck: *health
    ports: ["127.0.0.1:3001:3000"]

  edge2:
    <<: *edge
    healthcheck: *health
    ports: ["127.0.0.1:3002:3000"]

volumes:
  secrets:
  home:  # Takes, the cast and calibrations
