# A court and a rehearsal room behind one gateway. It needs no device and no recording.
version: 1

worlds:
  court:
    sources:
      - {type: scripted, act: shoot, performer: Shooter}
    games:
      - {type: basketball, assist: 0.9}
  rehearsal:
    sources:
      - {type: scripted, act: dance, performer: Dancer}
      - {type: scripted, act: walk, performer: Walker, radius: 2.5}

gateway:
  port: 3000
