lanecheck_test(simt SOURCES MemoryTest.cpp LIBRARIES lanecheck-simt)
