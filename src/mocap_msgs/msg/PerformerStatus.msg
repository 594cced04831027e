# How one performer's stream is doing, as the stage sees it.

string source
string id
string given_name      # What the source calls them
string name            # On stage
string role            # Name of their Role; empty if they have none
string state           # "live", "hidden", "frozen", "understudy", or "lost" with no stand-in
bool inferred          # Their body comes from the body node
float32 rate           # Frames a second
float32 loss           # Share of frames that did not reach the stage, from 0 to 1
float32 latency        # Seconds from capture to the stage
float32 silent_for     # Seconds since their last frame
