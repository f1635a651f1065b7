// The LLVM dialect is documented as a mirror of LLVM IR, so its functions are read through their
// translation. A result says so in a note: a fault in the translation itself would go unseen.
#pragma once

#include "oracles/reference/Source.h"

namespace mlir {
class DialectRegistry;
class Operation;
} // namespace mlir

namespace lanecheck::reference {

constexpr const char *translationNote =
    "the LLVM dialect is read through its translation to LLVM IR, which is not checked";

void registerTranslations(mlir::DialectRegistry &registry);

/// The functions of a `module` or `gpu.module`. Nothing if it does not translate.
std::optional<std::vector<std::unique_ptr<SourceFunction>>>
readLlvmDialect(mlir::Operation *module);

} // namespace lanecheck::reference
