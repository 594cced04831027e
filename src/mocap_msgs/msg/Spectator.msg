# One client of a gateway.

string id          # Unique among all the gateways of a show while it is connected
string name
string role        # "spectator", "performer" or "operator"
string gateway     # Which one it is connected to
float32 ping       # Seconds there and back; 0 until it is known
string stage_name  # What the others know them as: the name that they chose, or their role's
string channel     # "stage", "audience" or "backstage"
bool muted         # By an operator
string place       # Where their body was put: "seat", "spawn", or empty if they only watch
bool speaking      # Their voice was passed on in the last second
