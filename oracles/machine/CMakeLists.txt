add_library(lanecheck-machine Ignored.cpp)
add_subdirectory(amdgcn)
target_link_libraries(lanecheck-machine PUBLIC lanecheck-amdgcn)

add_subdirectory(ptx)
target_link_libraries(lanecheck-machine PUBLIC lanecheck-ptx)
