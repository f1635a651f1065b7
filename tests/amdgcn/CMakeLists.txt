lanecheck_test(amdgcn
  SOURCES AbiTest.cpp ArithmeticTest.cpp ControlTest.cpp CrossLaneTest.cpp
    MemoryOrderTest.cpp MemoryTest.cpp
  LIBRARIES lanecheck-amdgcn)
