lanecheck_test(triage
  SOURCES EditsTest.cpp FaultKeyTest.cpp MigrationTest.cpp SecondFaultTest.cpp
  LIBRARIES lanecheck-triage)
add_dependencies(triage-tests lanecheck)
