add_library(lanecheck-campaign Campaign.cpp Matrix.cpp Record.cpp Schedule.cpp ToolchainIdentity.cpp)
target_link_libraries(lanecheck-campaign PUBLIC lanecheck-check lanecheck-guidance lanecheck-triage)
