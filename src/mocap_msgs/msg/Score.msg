# A standing fact: the score of one game.

std_msgs/Header header  # stamp: when it last changed
string game             # Such as "basketball"
string[] players        # Display names
int32[] points          # One for each player
int32[] attempts        # Shots, punches or kicks, one count for each player
