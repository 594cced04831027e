# A standing fact: the joints behind a rig's name.

string name
string[] joints  # Parents come before their children
int16[] parents  # Index of each joint's parent; -1 for the root
