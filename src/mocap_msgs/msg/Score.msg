# A standing fact: the score of one game.

std_msgs/Header header  # stamp: when it last changed
string game             # Such as "basketball"
string[] players        # Display names
int32[] points          # One for each player
int32[] attempts        # Shots, punches or kicks, one count for each player
uint16 round            # From 1; 0 in a game without rounds
string phase            # Such as "waiting", "round", "rest" or "over"; empty without rounds
float32 seconds_left    # Of that phase, at the stamp; 0 if it has no end
