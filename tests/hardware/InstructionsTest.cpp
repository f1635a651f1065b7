#include "harness/hardware/InstructionKernels.h"
#include "harness/hardware/KernelWriter.h"
#include "harness/hardware/Prediction.h"
#include "oracles/machine/ptx/Module.h"
#include "oracles/machine/ptx/Pattern.h"
#include "tests/hardware/HardwareCli.h"

using namespace lanecheck;
using namespace lanecheck::hardware;

namespace {

using RowAndName = std::pair<const ptx::Opcode *, std::string>;

RowAndName rowOf(const InstructionForm &form) {
  ptx::Form decoded = ptx::Form::decode(form.mnemonic);
  return {decoded.opcode, decoded.name.str()};
}

/// Whether the kernel holds the form, and the model runs it to its end.
bool hasWorkingKernel(InstructionForm form) {
  llvm::StringRef mnemonic = form.mnemonic;
  if ((mnemonic.starts_with("shfl.") || mnemonic.starts_with("vote.")) &&
      !mnemonic.contains(".sync"))
    form.target = "sm_60";
  BundledCase kernel = kernelFor(form);
  if (errorToBool(predict(kernel)) || (!kernel.modelFault.empty() && form.mnemonic != "trap"))
    return false;
  return cantFail(ptx::Module::parse({kernel.ptx, ""}))->forms.contains(form.mnemonic);
}

/// One of the forms for each row of the opcode tables. A row that has none fails the test.
std::vector<InstructionForm> oneForEachRow(const std::vector<InstructionForm> &forms) {
  std::set<RowAndName> covered;
  std::vector<InstructionForm> chosen;
  for (const InstructionForm &form : forms)
    if (!covered.contains(rowOf(form)) && hasWorkingKernel(form)) {
      covered.insert(rowOf(form));
      chosen.push_back(form);
    }
  for (const ptx::Row &row : ptx::allRows())
    EXPECT_TRUE(covered.contains({row.opcode, row.name.str()}))
        << "no kernel for " << row.name.str() << " in '" << row.opcode->pattern.str() << "'";
  return chosen;
}

using Instructions = HardwareCli;

TEST_F(Instructions, EveryOpcodeHasAKernelThatTheModelRuns) { oneForEachRow(modelledForms()); }

TEST_F(Instructions, EveryOpcodeHasAKernelThatAssembles) {
  if (!hasPtxas())
    GTEST_SKIP() << "there is no ptxas of CUDA 12.9 or later";
  // A sample of each row, since all forms take ptxas a while.
  std::map<RowAndName, std::vector<InstructionForm>> byRow;
  for (const InstructionForm &form : modelledForms())
    byRow[rowOf(form)].push_back(form);
  std::vector<InstructionForm> sample;
  for (const std::vector<InstructionForm> &forms : llvm::make_second_range(byRow))
    for (size_t index = 0; index < forms.size(); index += 1 + index / 8)
      sample.push_back(forms[index]);

  std::map<std::string, std::string> modules;
  for (const InstructionForm &form : oneForEachRow(cantFail(keepValidForms(sample))))
    modules[form.target] += definitionsFor(form);
  for (const auto &[target, text] : modules)
    expectAssembles({.name = target, .target = target, .ptx = moduleHeader(target) + text});
}

TEST_F(Instructions, AFormGetsTheOldestTargetThatHasIt) {
  if (!hasPtxas())
    GTEST_SKIP() << "there is no ptxas of CUDA 12.9 or later";
  std::vector<std::string> targets;
  for (const InstructionForm &form : cantFail(keepValidForms({{"add.f32", 3},
                                                              {"add.sat.f64", 3},
                                                              {"redux.sync.add.s32", 3},
                                                              {"max.f32", 4},
                                                              {"vote.any.pred", 2}})))
    targets.push_back(form.target);
  EXPECT_THAT(targets, testing::ElementsAre("sm_70", "sm_80", "sm_100", "sm_60"));
}

TEST_F(Instructions, TwoOperandsMeetInAllPairsOfEdgeValues) {
  BundledCase kernel = kernelFor({"sub.s32", 3});
  cantFail(predict(kernel));
  std::set<std::pair<uint32_t, uint32_t>> pairs;
  for (unsigned offset = 0; offset < 4 * kernel.block[0]; offset += 4) {
    uint32_t a = readBits(kernel.buffers[0].initial, offset, 4);
    uint32_t b = readBits(kernel.buffers[1].initial, offset, 4);
    ASSERT_EQ(static_cast<uint32_t>(readBits(kernel.buffers[2].model->bytes, offset, 4)), a - b);
    pairs.emplace(a, b);
  }
  for (uint32_t a : {0U, 1U, ~0U, 0x7fffffffU, 0x80000000U})
    for (uint32_t b : {0U, 1U, ~0U, 0x7fffffffU, 0x80000000U})
      EXPECT_TRUE(pairs.contains({a, b})) << a << ", " << b;
}

} // namespace
