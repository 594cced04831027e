# Identifies an event, so that a receiver can notice gaps and drop duplicates.

string origin    # Fully qualified name of the node that raised it
uint64 epoch     # Changes when that node restarts; compare for equality only
uint64 sequence  # Counts that node's events within an epoch, from 1
