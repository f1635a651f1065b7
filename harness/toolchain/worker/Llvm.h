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

// DeviceLibrary.cpp

/// Defines the device-library functions that the module declares and that have a plain meaning.
void defineDeviceLibrary(llvm::Module &module);

// Strategies.cpp

/// The live functions in which this strategy has nothing to lower.
std::vector<const protocol::Function *>
functionsIdleUnder(llvm::StringRef strategy, const Attempt &attempt, llvm::Module &module);
/// Declines those of the job's own strategy.
void declineWhereStrategyIsIdle(Attempt &attempt, llvm::Module &module);
/// `tree` and `split`, which differ from `native` only after the middle end.
bool expandsVectors(llvm::StringRef strategy);
/// `iterative` and `dpp`: sets the hint of each wave reduction. True if there was one.
bool hintWaveReductions(llvm::StringRef strategy, llvm::Module &module);
/// `tree` and `split`: expands each vector reduction whose order is free. True if there was one.
bool expandVectorReductions(llvm::StringRef strategy, llvm::Module &module,
                            const llvm::TargetMachine &machine);

// MiddleEnd.cpp

void runMiddleEnd(Attempt &attempt, llvm::Module &module, llvm::TargetMachine &machine,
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
