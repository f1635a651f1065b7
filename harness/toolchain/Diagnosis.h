// Reads what a toolchain leaves behind: the log of its death, and line numbers in its output.
#pragma once

#include "harness/toolchain/Lowering.h"
#include "harness/toolchain/worker/Protocol.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace lanecheck {

struct Exit;

/// The pass of a failure that an assembler has found.
constexpr llvm::StringLiteral assemblerPass = "assembler";

/// Of a compiler that was given `source` as `<stdin>`, and did not succeed. `otherwise` is the
/// fault of one that only says that there is an error.
protocol::Failure failureOfProgram(const Exit &exit, llvm::StringRef source,
                                   protocol::Fault otherwise);

/// The rest of the first line that holds the marker. Empty if none does.
llvm::StringRef lineAfter(llvm::StringRef log, llvm::StringRef marker);

/// Takes the function, the pass, the kind of fault and the best message from the failure's log.
/// The message is left as one line without what differs between two cases of one fault: addresses,
/// value numbers and the function's name.
void diagnose(protocol::Failure &failure);

/// Nothing unless the log is of the machine verifier, and says which pass had just run.
std::optional<Breach> breachIn(llvm::StringRef log);

/// Where a function starts in PTX, AMDGCN or LLVM IR, or a variable in assembly. It lasts until the
/// next one.
struct Definition {
  /// Empty for what follows the last function.
  llvm::StringRef name;
  unsigned firstLine;
  llvm::StringRef text;
};

std::vector<Definition> definitionsIn(llvm::StringRef text);
/// Empty if the line is in no function. Lines count from 1.
llvm::StringRef functionAtLine(llvm::ArrayRef<Definition> definitions, unsigned line);

} // namespace lanecheck
