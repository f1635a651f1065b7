// Rewrites what test files hold, and no back end takes, into functions that can be lowered. Both
// the interpreter and the toolchain get the result. Reductions and their locations are untouched.
//
// - The body of a `gpu.launch` becomes a kernel, and host functions are dropped.
// - An op of an unknown dialect, such as `"test.consume"`, stores its operands to buffers that are
//   added as parameters, and loads its results from others.
// - A memref parameter of dynamic shape gets a static one.
// - A vector parameter of higher rank is passed flat.
// - Functions of one name in several modules get names of their own.
#pragma once

namespace mlir {
class ModuleOp;
} // namespace mlir

namespace lanecheck::reference {

/// Returns whether it changed anything.
bool normalise(mlir::ModuleOp module);

} // namespace lanecheck::reference
