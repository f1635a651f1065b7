lanecheck_test(process SOURCES ProcessTest.cpp LIBRARIES lanecheck-process lanecheck-solver)
