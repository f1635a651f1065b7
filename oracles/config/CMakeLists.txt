add_library(lanecheck-config Strategy.cpp Target.cpp)
target_link_libraries(lanecheck-config PUBLIC LLVM)
