add_library(lanecheck-machine INTERFACE)
add_subdirectory(amdgcn)
target_link_libraries(lanecheck-machine INTERFACE lanecheck-amdgcn)

add_subdirectory(ptx)
target_link_libraries(lanecheck-machine INTERFACE lanecheck-ptx)
