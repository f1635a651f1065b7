add_library(lanecheck-campaign
  Backlog.cpp Campaign.cpp Matrix.cpp Record.cpp Resume.cpp Schedule.cpp ToolchainIdentity.cpp)
target_link_libraries(lanecheck-campaign PUBLIC lanecheck-check lanecheck-guidance lanecheck-triage)
