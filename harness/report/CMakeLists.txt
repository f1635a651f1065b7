add_library(lanecheck-report Html.cpp JUnit.cpp Markdown.cpp Report.cpp)
target_link_libraries(lanecheck-report PUBLIC lanecheck-campaign)
