#include "oracles/machine/Ignored.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace lanecheck {

using enum Vendor;

static std::vector<Ignored> ownRows() {
  return {
  };
}

ArrayRef<Ignored> ignoredParts() {
  static const std::vector<Ignored> all = [] {
    std::vector<Ignored> rows = ownRows();
    return rows;
  }();
  return all;
}

StringRef whyIgnored(Vendor vendor, StringRef family, StringRef name) {
  std::string inFamily = (family + " " + name).str();
  for (const Ignored &row : ignoredParts())
    if (row.vendor == vendor && (is_contained(row.names, name) || is_contained(row.names, inFamily)))
      return row.reason;
  return "";
}

} // namespace lanecheck
