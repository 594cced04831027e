# Watch takes again. Choose one in the control room, at http://127.0.0.1:3000/control
# No game runs here, so a take plays whole: bodies, ball, events and score.
version: 1

# record: {folder: takes}               # Where the takes are, if not in the default folder
# replay: {take: takes/night1, loop: true}    # To start with one

gateway:
  port: 3000
