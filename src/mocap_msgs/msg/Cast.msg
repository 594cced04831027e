# A standing fact: the roles. A performer who has none goes on stage as they are.

std_msgs/Header header  # stamp: when it last changed
Role[] roles
string[] cues           # The cues that the show names, in order. Others may be fired too
