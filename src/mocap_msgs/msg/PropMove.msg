# Where its holder puts a prop. A holder who sends none for 2 s lets go.

std_msgs/Header header   # stamp: capture time
string person            # Their name on stage
string prop
geometry_msgs/Pose pose  # Of its centre, metres
float32 size             # Metres across; 0 leaves it as it is
