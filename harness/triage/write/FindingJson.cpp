#include "harness/triage/write/FindingJson.h"

#include "harness/support/Text.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

using namespace llvm;

namespace lanecheck {

std::string findingJsonOf(const Failure &failure, StringRef title,
                          const std::optional<Failure> &longer, StringRef toolchain) {
  json::Object object = toJson(failure.result);
  object["format"] = findingFormat;
  object["id"] = idOf(failure.result.verdict, title);
  object["title"] = printable(title);
  // Later runs then know it without the random steps.
  if (longer && !longer->recipe && titleOf(*longer) != title)
    object["same_cause"] = json::Array{printable(titleOf(*longer))};
  object["title_scheme"] = titleScheme;
  object["toolchain"] = printable(toolchain);
  object["stage"] = nameOf(failure.blame.stage);
  object["pass"] = printable(failure.blame.pass);
  if (!failure.blame.doubt.empty())
    object["blame_doubt"] = printable(failure.blame.doubt);
  return formatv("{0:2}\n", json::Value(std::move(object)));
}

} // namespace lanecheck
