add_library(lanecheck-ptx
  BitOpcodes.cpp Block.cpp Cell.cpp ComparisonOpcodes.cpp Contraction.cpp Convention.cpp
  FloatOpcodes.cpp Form.cpp IntegerOpcodes.cpp Lane.cpp Lexer.cpp Library.cpp MemoryOpcodes.cpp
  Parser.cpp Pattern.cpp Program.cpp PtxAssembly.cpp Scopes.cpp StepOrder.cpp Synchronization.cpp
  RegisterUse.cpp Warp.cpp WarpOpcodes.cpp)
target_link_libraries(lanecheck-ptx PUBLIC lanecheck-simt)
