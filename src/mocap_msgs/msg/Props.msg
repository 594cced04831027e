# A standing fact: the props of a world.

std_msgs/Header header  # stamp: when it last changed
Prop[] props
