add_library(lanecheck-amdgcn
  CodeScan.cpp Descriptor.cpp Expression.cpp IgnoredDirectives.cpp Metadata.cpp
  Abi.cpp Amdgcn.cpp Arithmetic.cpp AtomicOpcodes.cpp Conditions.cpp ControlOpcodes.cpp
  CrossLaneOpcodes.cpp Dpp.cpp FunctionCall.cpp KernelLaunch.cpp Linker.cpp MemoryOpcodes.cpp
  Caches.cpp MemoryOrder.cpp Addressing.cpp ScalarCache.cpp SharedLoads.cpp
  HazardErrata.cpp HazardRoles.cpp HazardRules.cpp Hazards.cpp
  MathOpcodes.cpp Module.cpp Opcode.cpp Registers.cpp ScalarOpcodes.cpp Statement.cpp Transfer.cpp
  VectorComparisonOpcodes.cpp VectorFloatOpcodes.cpp VectorIntegerOpcodes.cpp VectorUnit.cpp
  RegisterUse.cpp WaitOpcodes.cpp Wavefront.cpp)
target_link_libraries(lanecheck-amdgcn PUBLIC lanecheck-simt)
