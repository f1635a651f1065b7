add_library(lanecheck-guidance Features.cpp Guide.cpp)
target_link_libraries(lanecheck-guidance PUBLIC lanecheck-check lanecheck-generators
  PRIVATE lanecheck-triage)
