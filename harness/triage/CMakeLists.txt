add_library(lanecheck-triage Triage.cpp)
target_link_libraries(lanecheck-triage PUBLIC lanecheck-check lanecheck-generators)
