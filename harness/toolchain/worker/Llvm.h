// The steps on LLVM IR, in the order in which they run. Each does nothing useful, and no harm, for
// functions that the attempt has already refused.
#pragma once

#include "Attempt.h"

#include "llvm/ADT/SetVector.h"

#include <memory>

namespace llvm {
class Function;
class GlobalValue;
class LLVMContext;
class Module;
class PassBuilder;
class TargetMachine;
} // namespace llvm

namespace lanecheck::worker {

// Module.cpp

/// Reads the job's input, text or bitcode, and keeps its live functions. Null if it cannot.
std::unique_ptr<llvm::Module> readModule(Attempt &attempt, llvm::LLVMContext &context,
                                         const llvm::TargetMachine &machine);
/// A function and every global that it refers to, however indirectly.
llvm::SetVector<llvm::GlobalValue *> reachedFrom(llvm::Function &function);
/// Erases what no live function reaches.
void dropUnreached(Attempt &attempt, llvm::Module &module);
/// Gives the module its target, and its kernels their launch size.
void retarget(Attempt &attempt, llvm::Module &module, const llvm::TargetMachine &machine);
/// Refuses each function that the verifier rejects.
void verify(Attempt &attempt, llvm::Module &module, protocol::Fault fault);
std::string textOf(const llvm::Module &module);
std::string bitcodeOf(const llvm::Module &module);
/// The same without the ranges that calls promise for their results.
std::string bitcodeWithoutRanges(llvm::Module &module);

// DeviceLibrary.cpp

/// Defines the device-library functions that the module declares and that have a plain meaning.
void defineDeviceLibrary(llvm::Module &module);

// Strategies.cpp

/// Runs the `Rewrite` that the step names. True if it changed the module.
bool applyStrategy(const protocol::Step &step, llvm::Module &module,
                   const llvm::TargetMachine &machine);

// MiddleEnd.cpp

void runMiddleEnd(Attempt &attempt, llvm::StringRef pipeline, llvm::Module &module,
                  llvm::TargetMachine &machine,
                  llvm::function_ref<void(llvm::PassBuilder &)> addPlugins);

// BackEnd.cpp

/// Makes the assembly, and puts it past the machine verifier and LLVM's assembler.
void runBackEnd(Attempt &attempt, llvm::Module &module, llvm::TargetMachine &machine);
/// `text` ends in a zero byte, past its size.
std::vector<protocol::Rejection> assemble(llvm::StringRef text, const llvm::TargetMachine &machine);

// Export.cpp

/// The module as text, without the hints and spellings that an older release does not know.
std::string textForRelease(llvm::Module &module, unsigned release);

} // namespace lanecheck::worker
