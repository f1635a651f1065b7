lanecheck_test(cli
  SOURCES
    AmdBuffersTest.cpp
    AdaptersTest.cpp
    AmdMathTest.cpp
    ArgumentsTest.cpp
    CampaignCommandTest.cpp
    CheckCommandTest.cpp
    ChipsTest.cpp
    Cli.cpp
    ElementaryTest.cpp
    ExpectedVerdictsTest.cpp
    FindingsTest.cpp
    FloatLatitudeTest.cpp
    FoldsTest.cpp
    GateCommandTest.cpp
    GivenAssemblyTest.cpp
    GivenInputTest.cpp
    GuidanceTest.cpp
    HalfLoweredTest.cpp
    InlinePtxTest.cpp
    InstallTest.cpp
    KernelSourcesTest.cpp
    LaunchesTest.cpp
    NightlyTest.cpp
    LibraryIdiomsTest.cpp
    ObserversTest.cpp
    OpenClTest.cpp
    OldFolderTest.cpp
    OwnToolchainTest.cpp
    RealTritonTest.cpp
    RefinementTest.cpp
    ReportCommandTest.cpp
    ReproducerTest.cpp
    ShrinkCommandTest.cpp
    SizeTest.cpp
    SoundnessTest.cpp
    TritonTest.cpp
  LIBRARIES lanecheck-process lanecheck-support)
target_compile_definitions(cli-tests PRIVATE LLVM_TOOLS_DIR="${LLVM_TOOLS_BINARY_DIR}"
  LLVM_PREFIX="${LLVM_INSTALL_PREFIX}" FAULTY_PLUGIN="$<TARGET_FILE:faulty-plugin>"
  MLIR_PLUGIN="$<TARGET_FILE:mlir-plugin>")
add_dependencies(cli-tests lanecheck lanecheck-fuzzer faulty-plugin mlir-plugin)
set_property(SOURCE InstallTest.cpp PROPERTY COMPILE_DEFINITIONS
  CMAKE_COMMAND="${CMAKE_COMMAND}" BUILD_DIR="${PROJECT_BINARY_DIR}")
