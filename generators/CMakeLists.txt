add_library(lanecheck-generators
  Context.cpp Features.cpp LlvmWriter.cpp Matrix.cpp Mix.cpp MlirWriter.cpp Mutate.cpp
  NamedOps.cpp Ops.cpp RandomBatch.cpp Recipe.cpp Render.cpp Repair.cpp Simplify.cpp Specimen.cpp
  Sweep.cpp Writer.cpp WrittenOut.cpp)
target_link_libraries(lanecheck-generators PUBLIC lanecheck-config lanecheck-terms)
