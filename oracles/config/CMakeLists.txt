add_library(lanecheck-config Configuration.cpp Target.cpp)
target_link_libraries(lanecheck-config PUBLIC LLVM)
