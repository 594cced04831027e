# Everyone who is performing, has a role, or was lost lately. It is published once a second.

std_msgs/Header header
PerformerStatus[] performers
