lanecheck_test(triage SOURCES CauseTest.cpp EditsTest.cpp LIBRARIES lanecheck-triage)
