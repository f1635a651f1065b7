lanecheck_test(explain
  SOURCES ExecutedCodeTest.cpp ExplainCommandTest.cpp ../cli/Cli.cpp
  LIBRARIES lanecheck-explain lanecheck-machine lanecheck-process lanecheck-support)
target_compile_definitions(explain-tests PRIVATE LLVM_TOOLS_DIR="${LLVM_TOOLS_BINARY_DIR}")
add_dependencies(explain-tests lanecheck)
