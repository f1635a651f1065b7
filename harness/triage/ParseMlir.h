#pragma once

#include "mlir/IR/BuiltinOps.h"

namespace lanecheck {

/// Null if it is not valid. The module must stay on this thread, whose context it is in.
mlir::OwningOpRef<mlir::ModuleOp> parseMlir(llvm::StringRef text);

} // namespace lanecheck
