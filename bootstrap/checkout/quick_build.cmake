# Left alone, an interface package's compiler mostly reads the same headers again for each message.
function(share_headers)
  set(support ${PROJECT_NAME}__rosidl_typesupport)
  set_target_properties(${support}_c ${support}_cpp ${support}_fastrtps_c ${support}_fastrtps_cpp
    PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  # These files, like the generated C, do not compile as one.
  target_precompile_headers(${support}_introspection_cpp
    PRIVATE <algorithm> <array> <memory> <stdexcept> <string> <vector>)
endfunction()
cmake_language(DEFER CALL share_headers)
