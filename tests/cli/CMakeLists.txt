lanecheck_test(cli
  SOURCES
    CampaignCommandTest.cpp
    CheckCommandTest.cpp
    Cli.cpp
    ExpectedVerdictsTest.cpp
    FindingsTest.cpp
    GivenAssemblyTest.cpp
    ReportCommandTest.cpp
  LIBRARIES lanecheck-process lanecheck-support)
target_compile_definitions(cli-tests PRIVATE LLVM_TOOLS_DIR="${LLVM_TOOLS_BINARY_DIR}")
add_dependencies(cli-tests lanecheck)
