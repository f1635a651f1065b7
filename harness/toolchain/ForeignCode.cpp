#include "harness/toolchain/ForeignCode.h"

#include "harness/toolchain/Diagnosis.h"
#include "harness/toolchain/Pipeline.h"
#include "harness/toolchain/Worker.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Support/Regex.h"

#include <map>

using namespace llvm;
using namespace lanecheck::protocol;

namespace lanecheck {

/// Far more than reading a file of any allowed size takes.
static constexpr unsigned millisecondsToRead = 60'000;

std::optional<Language> languageOfCode(StringRef text) {
  static const Regex llvmIr("^(define|target triple) ", Regex::Newline),
      mlir("^[ \t]*\"?(module|(builtin|gpu)\\.module|(gpu|func|llvm)\\.func)[ \"]", Regex::Newline);
  if (identify_magic(text) == file_magic::bitcode || llvmIr.match(text))
    return Language::LlvmIr;
  return mlir.match(text) ? std::optional(Language::Mlir) : std::nullopt;
}

bool isTritonIr(StringRef text) {
  static const Regex function("^[ \t]*tt\\.func ", Regex::Newline);
  return text.contains("tt.func ") && function.match(text);
}

bool hasTritonLayouts(StringRef text) { return text.contains(".num-warps\""); }

static const std::string anyChip = "(sm_[0-9]+[af]?|gfx[0-9a-f]+|gfx[-0-9]+generic)";

static std::optional<Target> targetCalled(StringRef chip, bool isWave64) {
  std::optional<Target> target = expectedToOptional(Target::parse(chip));
  if (target && target->chip->hasBothWaveSizes && isWave64)
    target->waveSize = 64;
  return target;
}

std::optional<Target> targetNamedIn(StringRef assembly) {
  static const Regex directive("^[ \t]*\\.(amdgcn_)?target[ \t:].*" + anyChip, Regex::Newline),
      wave64("\\.amdhsa_wavefront_size32[ \t]+0|\\.wavefront_size:[ \t]*64");
  SmallVector<StringRef> match;
  if (!directive.match(assembly, &match))
    return std::nullopt;
  return targetCalled(match[2], match[2].starts_with("gfx") && wave64.match(assembly));
}

bool runsOn(Target ofCode, Target target) {
  return ofCode.chip == target.chip ||
         (!ofCode.isAmd() && !target.isAmd() && ofCode.chip->version <= target.chip->version);
}

const Chip &chipToAssemble(StringRef ptx, Target target) {
  StringRef name = lineAfter(ptx, "\n.target ").take_while([](char letter) {
    return letter > ' ' && letter != ',';
  });
  std::optional<Target> named = targetCalled(name, /*isWave64=*/false);
  return *(named && named->chip->version == target.chip->version ? *named : target).chip;
}

std::vector<Target> targetsMentionedIn(StringRef text, ArrayRef<Target> usual) {
  static const Regex chip("(^|[=\" ])" + anyChip);
  std::vector<Target> targets;
  SmallVector<StringRef> match;
  bool isWave64 = text.contains("+wavefrontsize64");
  for (StringRef rest = text; !text.contains("{chip}") && chip.match(rest, &match);
       rest = rest.substr(match[0].end() - rest.begin()))
    if (std::optional<Target> target = targetCalled(match[2], isWave64);
        target && !is_contained(targets, *target))
      targets.push_back(*target);
  bool isForAmd = text.contains("amdgcn") || text.contains("rocdl");
  if (targets.empty() && isForAmd != (text.contains("nvptx") || text.contains("nvvm")))
    copy_if(usual, std::back_inserter(targets),
            [&](Target target) { return target.isAmd() == isForAmd; });
  return targets;
}

Expected<std::vector<Rejection>> rejectionsOfLlvm(Worker &worker, StringRef assembly,
                                                  Target target) {
  // Other releases have other directives, and spell half registers in one of two ways.
  static const Regex instruction("^[ \t]*(s|v|ds|global|flat|buffer|scratch)_");
  SmallVector<StringRef> lines(split(assembly, '\n'));
  std::map<unsigned, unsigned> votesByLine;
  std::vector<Rejection> rejections;
  for (const char *spelling : {"-real-true16", "+real-true16"}) {
    Tweaks tweaks = {.features = target.chip->generation() >= 11 ? spelling : ""};
    Expected<Reply> reply = worker.run({.task = Task::Assemble,
                                        .input = assembly.str(),
                                        .pipeline = pipelineFor({target}, {}, tweaks),
                                        .milliseconds = millisecondsToRead});
    if (!reply)
      return reply.takeError();
    if (reply->rejections.empty())
      break;
    for (Rejection &rejection : reply->rejections)
      if (rejection.line - 1 < lines.size() && instruction.match(lines[rejection.line - 1]) &&
          ++votesByLine[rejection.line] == 2)
        rejections.push_back(std::move(rejection));
  }
  return rejections;
}

Expected<std::optional<std::string>> assemblyInside(Worker &worker, StringRef code, Target target) {
  if (!code.contains("gpu.binary"))
    return std::nullopt;
  Expected<Reply> reply = worker.run({.task = Task::Unpack,
                                      .input = code.str(),
                                      .pipeline = pipelineFor({target}),
                                      .milliseconds = millisecondsToRead});
  if (!reply)
    return reply.takeError();
  if (reply->failure)
    return createStringError(reply->failure->message);
  return reply->output.empty() ? std::nullopt : std::optional(std::move(reply->output));
}

} // namespace lanecheck
