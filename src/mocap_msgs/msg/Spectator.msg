# One client of a gateway.

string id       # Unique among all the gateways of a show while it is connected
string name
string role     # "spectator", "performer" or "operator"
string gateway  # Which one it is connected to
float32 ping    # Seconds there and back; 0 until it is known
