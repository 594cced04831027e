# Where a state message comes from. Subscribers are not told the publisher, so it travels inside.

string source    # Name of the source, unique in its world and stable across restarts
uint64 epoch     # Changes on a restart, loop or seek; compare for equality only
uint64 sequence  # Counts the source's frames within an epoch, from 0
uint16 part      # Index of this message among those of its frame, from 0
uint16 parts     # Number of messages in the frame; each can be used without the others
