add_library(lanecheck-generators
  Atomics.cpp Chains.cpp Context.cpp Exchanges.cpp Expression.cpp Features.cpp Folds.cpp Gather.cpp
  LlvmOps.cpp LlvmWriter.cpp Loops.cpp Matrix.cpp Mix.cpp MlirOps.cpp MlirWriter.cpp Mutate.cpp Operand.cpp
  Operations.cpp Ops.cpp RandomBatch.cpp Recipe.cpp Render.cpp Repair.cpp Simplify.cpp Specimen.cpp Sweep.cpp
  Writer.cpp
  triton/Kernel.cpp triton/Layouts.cpp triton/Rules.cpp triton/TensorWriter.cpp)
target_link_libraries(lanecheck-generators PUBLIC lanecheck-config lanecheck-terms)
