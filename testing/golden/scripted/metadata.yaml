rosbag2_bagfile_information:
  version: 9
  storage_identifier: mcap
  duration:
    nanoseconds: 4419608945
  starting_time:
    nanoseconds_since_epoch: 1798198712790251348
  message_count: 605
  topics_with_message_count:
  - topic_metadata:
      name: /mocap/rig
      type: mocap_msgs/msg/Rig
      serialization_format: cdr
      offered_qos_profiles:
      - history: keep_last
        depth: 32
        reliability: reliable
        durability: transient_local
        deadline:
          sec: 9223372036
          nsec: 854775807
        lifespan:
          sec: 9223372036
          nsec: 854775807
        liveliness: automatic
        liveliness_lease_duration:
          sec: 9223372036
          nsec: 854775807
        avoid_ros_namespace_conventions: false
      type_description_hash: RIHS01_c61df2106ec0113c5b75b247fc7f891f55fe0e85b01143a5a94e6024719c09b2
    message_count: 1
  - topic_metadata:
      name: /mocap/cast
      type: mocap_msgs/msg/Cast
      serialization_format: cdr
      offered_qos_profiles:
      - history: keep_last
        depth: 32
        reliability: reliable
        durability: transient_local
        deadline:
          sec: 9223372036
          nsec: 854775807
        lifespan:
          sec: 9223372036
          nsec: 854775807
        liveliness: automatic
        liveliness_lease_duration:
          sec: 9223372036
          nsec: 854775807
        avoid_ros_namespace_conventions: false
      type_description_hash: RIHS01_0c25bb73b77d6092185a2a0a82d44d7bd2cee2710bf0c37e8741f510349d7753
    message_count: 1
  - topic_metadata:
      name: /mocap/score
      type: mocap_msgs/msg/Score
      serialization_format: cdr
      offered_qos_profiles:
      - history: keep_last
        depth: 32
        reliability: reliable
        durability: transient_local
        deadline:
          sec: 9223372036
          nsec: 854775807
        lifespan:
          sec: 9223372036
          nsec: 854775807
        liveliness: automatic
        liveliness_lease_duration:
          sec: 9223372036
          nsec: 854775807
        avoid_ros_namespace_conventions: false
      type_description_hash: RIHS01_d6b9505ef65cf5e923be44da3963ccd509ba02d47f72796a7e1f2834a635b1bd
    message_count: 3
  - topic_metadata:
      name: /mocap/sources/skeletons
      type: mocap_msgs/msg/Skeletons
      serialization_format: cdr
      offered_qos_profiles:
      - history: keep_last
        depth: 256
        reliability: best_effort
        durability: volatile
        deadline:
          sec: 9223372036
          nsec: 854775807
        lifespan:
          sec: 9223372036
          nsec: 854775807
        liveliness: automatic
        liveliness_lease_duration:
          sec: 9223372036
          nsec: 854775807
        avoid_ros_namespace_conventions: false
      type_description_hash: RIHS01_557f02b5ad4dc6aa222cb928a6f828343f690b7da3301cc12d8420e4a384804e
    message_count: 221
  - topic_metadata:
      name: /mocap/skeletons
      type: mocap_msgs/msg/Skeletons
      serialization_format: cdr
      offered_qos_profiles:
      - history: keep_last
        depth: 256
        reliability: best_effort
        durability: volatile
        deadline:
          sec: 9223372036
          nsec: 854775807
        lifespan:
          sec: 9223372036
          nsec: 854775807
        liveliness: automatic
        liveliness_lease_duration:
          sec: 9223372036
          nsec: 854775807
        avoid_ros_namespace_conventions: false
      type_description_hash: RIHS01_557f02b5ad4dc6aa222cb928a6f828343f690b7da3301cc12d8420e4a384804e
    message_count: 216
  - topic_metadata:
      name: /mocap/objects
      type: mocap_msgs/msg/Objects
      serialization_format: cdr
      offered_qos_profiles:
      - history: keep_last
        depth: 256
        reliability: best_effort
        durability: volatile
        deadline:
          sec: 9223372036
          nsec: 854775807
        lifespan:
          sec: 9223372036
          nsec: 854775807
        liveliness: automatic
        liveliness_lease_duration:
          sec: 9223372036
          nsec: 854775807
        avoid_ros_namespace_conventions: false
      type_description_hash: RIHS01_2e13fd0d16915bb7c4c504fe74b42bb69d93eb93dcfca1ff4a7ed90825fdb61b
    message_count: 156
  - topic_metadata:
      name: /mocap/arena
      type: mocap_msgs/msg/Arena
      serialization_format: cdr
      offered_qos_profiles:
      - history: keep_last
        depth: 32
        reliability: reliable
        durability: transient_local
        deadline:
          sec: 9223372036
          nsec: 854775807
        lifespan:
          sec: 9223372036
          nsec: 854775807
        liveliness: automatic
        liveliness_lease_duration:
          sec: 9223372036
          nsec: 854775807
        avoid_ros_namespace_conventions: false
      type_description_hash: RIHS01_87edfaf71fc3f2ace6ab92c938cfbaa028cc694598557d141aad2d664a89b9ec
    message_count: 1
  - topic_metadata:
      name: /mocap/events
      type: mocap_msgs/msg/Event
      serialization_format: cdr
      offered_qos_profiles:
      - history: keep_last
        depth: 1024
        reliability: reliable
        durability: transient_local
        deadline:
          sec: 9223372036
          nsec: 854775807
        lifespan:
          sec: 60
          nsec: 0
        liveliness: automatic
        liveliness_lease_duration:
          sec: 9223372036
          nsec: 854775807
        avoid_ros_namespace_conventions: false
      type_description_hash: RIHS01_3de6bc21cc4169bc153e435319249199c4bb8a8fb1fe8761febddf31580a10d9
    message_count: 3
  - topic_metadata:
      name: /mocap/cues
      type: mocap_msgs/msg/Event
      serialization_format: cdr
      offered_qos_profiles:
      - history: keep_last
        depth: 1024
        reliability: reliable
        durability: transient_local
        deadline:
          sec: 9223372036
          nsec: 854775807
        lifespan:
          sec: 60
          nsec: 0
        liveliness: automatic
        liveliness_lease_duration:
          sec: 9223372036
          nsec: 854775807
        avoid_ros_namespace_conventions: false
      type_description_hash: RIHS01_3de6bc21cc4169bc153e435319249199c4bb8a8fb1fe8761febddf31580a10d9
    message_count: 1
  - topic_metadata:
      name: /mocap/sports/shots
      type: mocap_msgs/msg/Shot
      serialization_format: cdr
      offered_qos_profiles:
      - history: keep_last
        depth: 1024
        reliability: reliable
        durability: transient_local
        deadline:
          sec: 9223372036
          nsec: 854775807
        lifespan:
          sec: 60
          nsec: 0
        liveliness: automatic
        liveliness_lease_duration:
          sec: 9223372036
          nsec: 854775807
        avoid_ros_namespace_conventions: false
      type_description_hash: RIHS01_9f0e22d7753fba3f3688a454658bd6e7973264bfd3c59791046bf083b42f15bf
    message_count: 1
  - topic_metadata:
      name: /mocap/sports/baskets
      type: mocap_msgs/msg/Basket
      serialization_format: cdr
      offered_qos_profiles:
      - history: keep_last
        depth: 1024
        reliability: reliable
        durability: transient_local
        deadline:
          sec: 9223372036
          nsec: 854775807
        lifespan:
          sec: 60
          nsec: 0
        liveliness: automatic
        liveliness_lease_duration:
          sec: 9223372036
          nsec: 854775807
        avoid_ros_namespace_conventions: false
      type_description_hash: RIHS01_c0394bd14fe33cb29d449721334362b4163138b4c2358b5d6ecd15f6727ae8ac
    message_count: 1
  compression_format: ''
  compression_mode: ''
  relative_file_paths:
  - scripted_0.mcap
  files:
  - path: scripted_0.mcap
    duration:
      nanoseconds: 4419608945
    starting_time:
      nanoseconds_since_epoch: 1798198712790251348
    message_count: 605
  custom_data:
    mocap_take_version: '1'
    mocap_world: mocap
    mocap_performers: '["Shooter", "Herald"]'
  ros_distro: jazzy
