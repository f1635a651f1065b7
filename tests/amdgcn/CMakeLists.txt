lanecheck_test(amdgcn
  SOURCES AbiTest.cpp ArithmeticTest.cpp ControlTest.cpp CrossLaneTest.cpp HazardTest.cpp
    MemoryOrderTest.cpp MemoryTest.cpp
    CallTest.cpp DirectiveTest.cpp KernelLaunchTest.cpp
  LIBRARIES lanecheck-amdgcn)
