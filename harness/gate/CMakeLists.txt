add_library(lanecheck-gate Difference.cpp Exposure.cpp Gate.cpp IrListing.cpp Listing.cpp Selection.cpp Summary.cpp)
target_link_libraries(lanecheck-gate PUBLIC lanecheck-report)
