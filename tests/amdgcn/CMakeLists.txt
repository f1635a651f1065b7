lanecheck_test(amdgcn
  SOURCES AbiTest.cpp ArithmeticTest.cpp ControlTest.cpp CrossLaneTest.cpp
  LIBRARIES lanecheck-amdgcn)
