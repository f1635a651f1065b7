add_executable(lanecheck-mutants Mutants.cpp Mutation.cpp)
target_link_libraries(lanecheck-mutants PRIVATE lanecheck-check lanecheck-generators)
add_test(NAME Mutants.NoEditThatIsWrongIsProved COMMAND lanecheck-mutants 120 1)
