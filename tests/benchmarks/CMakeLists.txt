add_library(lanecheck-edits Hosts.cpp Mutation.cpp MutationKinds.cpp Parts.cpp)
target_link_libraries(lanecheck-edits PUBLIC
  lanecheck-check lanecheck-generators lanecheck-process lanecheck-support)
target_compile_definitions(lanecheck-edits PRIVATE
  LANECHECK_LLVM_MC="${LLVM_TOOLS_BINARY_DIR}/llvm-mc")
lanecheck_test(edits SOURCES EditsTest.cpp LIBRARIES lanecheck-edits)

add_executable(lanecheck-mutants Mutants.cpp MutationScore.cpp)
target_link_libraries(lanecheck-mutants PRIVATE lanecheck-edits)
add_test(NAME Mutants.NoEditThatIsWrongIsProved COMMAND lanecheck-mutants 60 1 --inputs=36)

add_executable(lanecheck-knockouts KnockOuts.cpp TellingCases.cpp)
target_link_libraries(lanecheck-knockouts PRIVATE lanecheck-edits)
add_test(NAME KnockOuts.WhatIsIgnoredHasAReason COMMAND lanecheck-knockouts 20 1)

add_executable(lanecheck-speed Speed.cpp Usage.cpp)
target_link_libraries(lanecheck-speed PRIVATE lanecheck-campaign lanecheck-process)
target_compile_definitions(lanecheck-speed PRIVATE LANECHECK_LLVM_TOOLS="${LLVM_TOOLS_BINARY_DIR}")

add_executable(lanecheck-rediscovery Rediscovery.cpp Usage.cpp)
target_link_libraries(lanecheck-rediscovery PRIVATE lanecheck-campaign)
