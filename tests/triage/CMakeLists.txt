lanecheck_test(triage SOURCES CauseTest.cpp EditsTest.cpp TraitsTest.cpp LIBRARIES lanecheck-triage)
