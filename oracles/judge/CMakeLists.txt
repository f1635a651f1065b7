add_library(lanecheck-judge
  AtomicOrder.cpp Bounds.cpp Cases.cpp Comparison.cpp Counterexample.cpp DefinedInputs.cpp
  GivenInput.cpp GuidedSearch.cpp
  HostileInputs.cpp InputText.cpp Judge.cpp LaunchJudge.cpp Launches.cpp Observations.cpp
  OrderWitness.cpp PinnedArguments.cpp RandomSearch.cpp Refuter.cpp Replay.cpp RunTimeValues.cpp
  Winners.cpp
  refinement/AllReadings.cpp refinement/Premises.cpp refinement/Refinement.cpp
  refinement/SomeReadings.cpp
  proof/Choices.cpp proof/FloatRules.cpp proof/FoldedConstants.cpp
  proof/Groups.cpp proof/Inquiry.cpp proof/IntegerRules.cpp proof/Lifter.cpp proof/LinearForm.cpp
  proof/Merger.cpp proof/NormalForm.cpp proof/OpenValues.cpp proof/Prover.cpp proof/Shape.cpp
  proof/SignallingNaNs.cpp
  proof/Simplifier.cpp proof/Smt.cpp proof/SmtLib.cpp proof/TreeMatcher.cpp
  proof/Samples.cpp proof/folds/Abstraction.cpp proof/folds/FoldParser.cpp proof/folds/FoldProof.cpp
  proof/folds/LoopFold.cpp proof/folds/PromisedFolds.cpp proof/folds/StepLemmas.cpp
  proof/folds/ElementLayout.cpp proof/folds/StepMerger.cpp)
target_link_libraries(lanecheck-judge PUBLIC lanecheck-simt)
