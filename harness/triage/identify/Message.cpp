#include "harness/triage/identify/Message.h"

#include "harness/toolchain/Diagnosis.h"

#include "llvm/Support/Regex.h"

using namespace llvm;

namespace lanecheck {

std::string signatureOf(const Result &result) {
  // One for each form in which a tool prints a piece of the program.
  static const std::pair<Regex, StringRef> forms[] = {
      // Of a call that either selector refuses, the intrinsic.
      {Regex("[Cc]annot select: .*intrinsic.[@%]?(llvm[a-z0-9_.]*).*"), "cannot select \\1"},
      // Of a node of the DAG, its element type and opcode.
      {Regex("(Cannot select: )(v[0-9]+)?([a-z0-9]+)[^ ]* = ([^ <]+).*"), "\\1\\3 \\4"},
      // Of a generic machine instruction, its intrinsic or its opcode.
      {Regex("(instruction): .*intrinsic\\(@([^)]*)\\).*"), "\\1: \\2"},
      {Regex("(select|instruction): .* (G_[A-Z_]+).*"), "\\1: \\2"},
      // Of a complaint of MLIR's verifier or of ptxas, the rule without the offender.
      {Regex(", but got .*"), ""},
      {Regex("(ptxas: .*'.*) \\([^)]*\\)$"), "\\1"},
      {Regex("0x[0-9a-f]{6,}"), "ADDRESS"},
  };
  if (!result.stage || result.verdict == Verdict::Hang)
    return "";
  std::string signature = result.reason;
  for (const auto &[pattern, replacement] : forms)
    signature = pattern.sub(replacement, signature);
  return signature;
}

bool namesItsCause(const Result &result) {
  // An instruction, an op, an assertion or a stack.
  static const Regex namesCode(
      "annot select|unable to (legalize|map)|' op |assertion|unreachable| in [A-Za-z]+(::| < )");
  // The assembler and LLVM's verifier name the rule that an instruction breaks.
  bool namesRule = result.pass == assemblerPass || result.pass == "Module Verifier" ||
                   (result.verdict == Verdict::Invalid && result.stage == StageKind::Translation);
  return result.stage && (namesRule || namesCode.match(result.reason));
}

} // namespace lanecheck
