find_library(Z3_LIBRARY z3 REQUIRED)
add_executable(lanecheck-z3 Z3Main.cpp)
target_link_libraries(lanecheck-z3 PRIVATE ${Z3_LIBRARY})

add_library(lanecheck-solver Z3Process.cpp)
target_link_libraries(lanecheck-solver PUBLIC LLVM PRIVATE lanecheck-process)
add_dependencies(lanecheck-solver lanecheck-z3)
