"""Training the network that tells whether a player has the ball. No game imports this."""
