# One Opus packet of someone's speech: mono, 48 kHz, usually 20 ms. Silence is not sent.

std_msgs/Header header  # stamp: capture time of the first sample
SourceFrame frame
string speaker          # Their name on stage
string channel          # "stage" (or empty) or "audience"
uint8 level             # RMS in decibels below full scale, from 0 (the loudest) to 127
uint8[] opus
