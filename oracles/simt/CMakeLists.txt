add_library(lanecheck-simt Launch.cpp Memory.cpp Ordering.cpp Outputs.cpp Paths.cpp Races.cpp Run.cpp)
target_link_libraries(lanecheck-simt PUBLIC lanecheck-config lanecheck-terms)
