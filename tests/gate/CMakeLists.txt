lanecheck_test(gate SOURCES GateTest.cpp LIBRARIES lanecheck-gate)
