#include "oracles/reference/mlir/LlvmDialect.h"

#include "oracles/reference/llvmir/LlvmSource.h"

#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/GPU/GPUToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/NVVM/NVVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/ROCDL/ROCDLToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/IR/Module.h"

namespace lanecheck::reference {
namespace {

class TranslatedFunction final : public SourceFunction {
public:
  TranslatedFunction(const SourceFunction &translation, std::shared_ptr<Source> owner)
      : SourceFunction(translation), translation(translation), owner(std::move(owner)) {}

  void execute(Run &run) const override {
    run.notes.emplace(translationNote);
    translation.execute(run);
  }
  bool keeps(const Global &variable) const override { return translation.keeps(variable); }
  std::optional<std::string> limitPassed() const override { return translation.limitPassed(); }

private:
  const SourceFunction &translation;
  std::shared_ptr<Source> owner;
};

} // namespace

void registerTranslations(mlir::DialectRegistry &registry) {
  mlir::registerBuiltinDialectTranslation(registry);
  mlir::registerGPUDialectTranslation(registry);
  mlir::registerLLVMDialectTranslation(registry);
  mlir::registerNVVMDialectTranslation(registry);
  mlir::registerROCDLDialectTranslation(registry);
}

std::optional<std::vector<std::unique_ptr<SourceFunction>>>
readLlvmDialect(mlir::Operation *module) {
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> translated = mlir::translateModuleToLLVMIR(module, context);
  if (!translated)
    return std::nullopt;
  // Bitcode has no lines, so no message points into a text that the user never saw.
  std::string bitcode;
  llvm::raw_string_ostream stream(bitcode);
  llvm::WriteBitcodeToFile(*translated, stream);
  std::shared_ptr<Source> source =
      llvm::expectedToOptional(readLlvmIr({bitcode, "translation"})).value_or(nullptr);
  if (!source)
    return std::nullopt;

  std::vector<std::unique_ptr<SourceFunction>> functions;
  for (const std::unique_ptr<SourceFunction> &function : source->functions())
    functions.push_back(std::make_unique<TranslatedFunction>(*function, source));
  return functions;
}

} // namespace lanecheck::reference
