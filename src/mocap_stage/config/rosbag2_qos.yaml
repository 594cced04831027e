# For `ros2 bag record --qos-profile-overrides-path`, and `ros2 bag play` with the same option.
# rosbag2 matches whole names, so replace /mocap/ for another world.

# State is best-effort, and deep because all its sources share one queue.
/mocap/sources/skeletons: &state
  {history: keep_last, depth: 256, reliability: best_effort, durability: volatile}
/mocap/sources/trackers: *state
/mocap/sources/hands: *state
/mocap/sources/faces: *state
/mocap/sources/leans: *state
/mocap/inferred/skeletons: *state
/mocap/skeletons: *state
/mocap/hands: *state
/mocap/faces: *state
/mocap/objects: *state
/mocap/voices: *state

# Events are kept by their publishers, so a bag also gets those of the minute before it starts.
/mocap/events: &events
  {history: keep_last, depth: 1024, reliability: reliable, durability: transient_local}
/mocap/recentres: *events
/mocap/chat: *events
/mocap/cues: *events
/mocap/sports/shots: *events
/mocap/sports/baskets: *events
/mocap/sports/hits: *events
/mocap/sports/kicks: *events

# Standing facts were published before the bag starts.
/mocap/rig: &facts
  {history: keep_last, depth: 32, reliability: reliable, durability: transient_local}
/mocap/cast: *facts
/mocap/props: *facts
/mocap/score: *facts
/mocap/arena: *facts
