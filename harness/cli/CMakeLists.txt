find_package(CLI11 REQUIRED)

add_executable(lanecheck
  Allocator.cpp
  CampaignCommands.cpp
  CheckCommand.cpp
  CommandLine.cpp
  ExplainCommand.cpp
  GateCommand.cpp
  HardwareCommands.cpp
  Main.cpp
  ReportCommand.cpp
  SharedOptions.cpp
  ShrinkCommand.cpp)
target_link_libraries(lanecheck PRIVATE CLI11::CLI11 lanecheck-campaign lanecheck-gate lanecheck-report)
target_link_libraries(lanecheck PRIVATE lanecheck-hardware)
add_dependencies(lanecheck lanecheck-run)
target_compile_definitions(lanecheck PRIVATE LANECHECK_VERSION="${PROJECT_VERSION}")
# CLI11 takes four times as long to optimise as to compile, and runs once.
set_source_files_properties(CommandLine.cpp PROPERTIES COMPILE_OPTIONS -O0)
