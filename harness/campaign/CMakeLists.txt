add_library(lanecheck-campaign Campaign.cpp Matrix.cpp Record.cpp Schedule.cpp)
target_link_libraries(lanecheck-campaign PUBLIC lanecheck-check lanecheck-triage)
