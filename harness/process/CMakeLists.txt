add_library(lanecheck-process ChildProcess.cpp ProcessTree.cpp)
target_link_libraries(lanecheck-process PUBLIC LLVM)
