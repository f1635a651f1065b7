add_library(lanecheck-support Files.cpp FunctionNames.cpp Text.cpp)
target_link_libraries(lanecheck-support PUBLIC LLVM)
