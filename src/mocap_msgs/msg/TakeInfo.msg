# One stored take.

string name
string path                      # Of its folder, on the recorder's machine
builtin_interfaces/Time started
float64 duration                 # Seconds
uint64 bytes
string[] performers              # Display names
