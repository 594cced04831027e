# Someone asks to do something with a prop. The answer shows in Props.

std_msgs/Header header  # stamp: when they asked
string person           # Their name on stage
bool performer          # They may have the props that are kept for performers
string action           # "grab", "release", "group" or "ungroup"
string prop             # Empty, with "release", for all that they hold
string other            # The prop to group it with
