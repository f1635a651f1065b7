#include "oracles/machine/Ignored.h"

#include "oracles/machine/amdgcn/IgnoredDirectives.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace lanecheck {

using enum Vendor;

static std::vector<Ignored> ownRows() { return {}; }

ArrayRef<Ignored> ignoredParts() {
  static const std::vector<Ignored> all = [] {
    std::vector<Ignored> rows = ownRows();
    for (const amdgcn::IgnoredDirective &row : amdgcn::ignoredDirectives()) {
      auto names = split(row.names, ' ');
      rows.push_back({Amd, {names.begin(), names.end()}, row.reason});
    }
    return rows;
  }();
  return all;
}

StringRef whyIgnored(Vendor vendor, StringRef family, StringRef name) {
  std::string inFamily = (family + " " + name).str();
  for (const Ignored &row : ignoredParts())
    if (row.vendor == vendor &&
        (is_contained(row.names, name) || is_contained(row.names, inFamily)))
      return row.reason;
  return "";
}

} // namespace lanecheck
