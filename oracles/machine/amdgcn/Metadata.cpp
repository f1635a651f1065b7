#include "oracles/machine/amdgcn/Metadata.h"

#include "oracles/machine/SyntaxError.h"
#include "oracles/machine/amdgcn/IgnoredDirectives.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace lanecheck::amdgcn {

namespace {
/// One line: `key: value`, or an element of a list of scalars.
struct Entry {
  explicit Entry(StringRef line) {
    text = line.drop_while([](char c) { return c == ' ' || c == '-'; });
    column = line.size() - text.size();
    startsElement = column >= 2 && line[column - 2] == '-';
    key = text.take_front(text.find(':') + 1);
    value = text.drop_front(key.size()).trim();
  }

  uint64_t number() const {
    uint64_t result = 0;
    if (value.getAsInteger(10, result))
      throw SyntaxError(text, "expected a number");
    return result;
  }
  StringRef string() const {
    StringRef result = value;
    result.consume_front("!str ");
    return result.trim("'\"");
  }

  StringRef text, key, value;
  size_t column;
  bool startsElement;
};
} // namespace

static constexpr std::pair<StringLiteral, uint64_t KernelMetadata::*> numbers[] = {
    {".kernarg_segment_size:", &KernelMetadata::argumentBytes},
    {".kernarg_segment_align:", &KernelMetadata::argumentAlignment},
    {".group_segment_fixed_size:", &KernelMetadata::sharedBytes},
    {".private_segment_fixed_size:", &KernelMetadata::scratchBytes},
    {".wavefront_size:", &KernelMetadata::waveSize},
    {".max_flat_workgroup_size:", &KernelMetadata::maxThreads},
    {".max_num_workgroups_x:", &KernelMetadata::maxWorkgroupsX},
    {".max_num_workgroups_y:", &KernelMetadata::maxWorkgroupsY},
    {".max_num_workgroups_z:", &KernelMetadata::maxWorkgroupsZ},
};

// These return false for an entry that they do not know.

static bool readKernelEntry(const Entry &entry, KernelMetadata &kernel) {
  for (auto [key, field] : numbers) {
    if (entry.key == key) {
      kernel.*field = entry.number();
      return true;
    }
  }
  if (entry.key == ".name:")
    kernel.name = entry.string();
  else if (entry.key == ".symbol:")
    kernel.symbol = entry.string();
  else if (entry.key == ".uses_dynamic_stack:")
    kernel.mayHaveDynamicStack = entry.value != "false";
  else if (entry.key == ".args:" || entry.key == ".reqd_workgroup_size:")
    return entry.value.empty() || entry.value == "[]";
  else
    return false;
  return true;
}

static bool readArgumentEntry(const Entry &entry, std::vector<KernelArgument> &arguments) {
  if (entry.startsElement || arguments.empty())
    arguments.emplace_back();
  if (entry.key == ".value_kind:")
    arguments.back().kind = entry.value;
  else if (entry.key == ".offset:")
    arguments.back().offset = entry.number();
  else if (entry.key == ".size:")
    arguments.back().size = entry.number();
  else
    return entry.key == ".name:";
  return true;
}

Metadata Metadata::parse(StringRef text) {
  constexpr size_t kernelColumn = 4, argumentColumn = 8;
  Metadata metadata;
  StringRef kernelKey;
  // What is indented further than an ignored key belongs to it.
  size_t ignoredColumn = SIZE_MAX;
  auto read = [&](const Entry &entry) {
    if (entry.column == 0)
      return entry.key == "amdhsa.kernels:" && (entry.value.empty() || entry.value == "[]");
    if (entry.column == kernelColumn && entry.startsElement)
      metadata.kernels.emplace_back();
    if (metadata.kernels.empty())
      return false;
    KernelMetadata &kernel = metadata.kernels.back();
    if (entry.column == kernelColumn) {
      kernelKey = entry.key;
      return readKernelEntry(entry, kernel);
    }
    if (entry.column == argumentColumn && kernelKey == ".reqd_workgroup_size:") {
      kernel.requiredBlock.push_back(entry.number());
      return true;
    }
    return entry.column == argumentColumn && kernelKey == ".args:" &&
           readArgumentEntry(entry, kernel.arguments);
  };
  for (StringRef line : split(text, '\n')) {
    Entry entry(line);
    if (entry.column > ignoredColumn || (entry.key.empty() && entry.value.ltrim('.').empty()))
      continue;
    ignoredColumn = SIZE_MAX;
    if (read(entry))
      continue;
    if (findIgnoredDirective(entry.key))
      ignoredColumn = entry.column;
    else if (metadata.unmodelled.empty())
      metadata.unmodelled = entry.text.rtrim();
  }
  return metadata;
}

} // namespace lanecheck::amdgcn
