#include "harness/gate/Listing.h"

#include "harness/toolchain/Diagnosis.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace lanecheck {

/// Whether the line places code, or speaks of the module. Those after a function belong to the
/// next.
static bool isLayout(StringRef line) {
  static constexpr StringLiteral directives[] = {".text",   ".section", ".p2align", ".p2alignl",
                                                 ".fill",   ".globl",   ".weak",    ".protected",
                                                 ".hidden", ".ident",   ".addrsig"};
  return line.empty() || is_contained(directives, getToken(line).first) ||
         line.starts_with(".set amdgpu.");
}

Listing::Listing(StringRef assembly) {
  bool isPtx = assembly.starts_with(".version ") || assembly.contains("\n.version ");
  auto addLines = [&](StringRef name, StringRef text) {
    for (StringRef line : split(text, '\n'))
      // A semicolon ends a PTX statement, of which a line may have several. In AMDGCN it starts a
      // comment.
      for (StringRef statement : split(line.split(isPtx ? "//" : ";").first, ';'))
        if (!isLayout(statement.trim()))
          lines[name].push_back(statement.trim());
  };
  for (const Definition &definition : definitionsIn(assembly))
    if (!definition.name.empty())
      addLines(definition.name, definition.text);

  // AMDGCN says where a kernel's arguments are in a YAML list at the end of the module.
  StringRef kernels = assembly.split("\namdhsa.kernels:").second.split("\namdhsa.").first;
  for (StringRef kernel : split(kernels, "\n  - "))
    addLines(kernel.split("\n    .name:").second.split('\n').first.trim(), kernel);
}

static bool isWordPart(char letter) {
  return isAlnum(letter) || StringRef("_$.%").contains(letter);
}

/// Calls `action` with each word, and with each other character but white space.
static void forEachToken(StringRef line, function_ref<void(StringRef)> action) {
  for (line = line.ltrim(); !line.empty(); line = line.ltrim()) {
    StringRef token = line.take_front(std::max<size_t>(1, line.take_while(isWordPart).size()));
    line = line.drop_front(token.size());
    action(token);
  }
}

std::string Listing::essenceOf(StringRef function) const {
  SmallSetVector<StringRef, 4> reached;
  reached.insert(function);
  StringMap<size_t> labels;
  std::string essence;
  auto addToken = [&](StringRef token) {
    if (lines.contains(token))
      reached.insert(token);
    // These are numbered through the module.
    if (token.starts_with(".L") || token.starts_with("$L") || token.starts_with("__local_depot"))
      essence += "@" + utostr(labels.try_emplace(token, labels.size()).first->second);
    else
      essence += token;
    essence += ' ';
  };
  for (size_t done = 0; done < reached.size();)
    for (StringRef line : lines.lookup(reached[done++])) {
      forEachToken(line, addToken);
      essence += '\n';
    }
  return essence;
}

/// `v[2:3]` is `v2` and `v3`, and either half of a register is all of it.
static SmallVector<std::string> registersIn(StringRef operands) {
  SmallVector<StringRef> tokens;
  forEachToken(operands, [&](StringRef token) { tokens.push_back(token); });
  SmallVector<std::string> registers;
  for (auto [index, token] : enumerate(tokens)) {
    unsigned first = 0, last = 0;
    if (index + 4 < tokens.size() && tokens[index + 3] == ":" &&
        !tokens[index + 2].getAsInteger(10, first) && !tokens[index + 4].getAsInteger(10, last)) {
      for (unsigned number = first; number <= std::min(last, first + 31); ++number)
        registers.push_back((token + Twine(number)).str());
    } else if (token.starts_with("vcc")) {
      registers.emplace_back("vcc");
    } else if (token.starts_with("%") ||
               (token.size() > 1 && isAlpha(token[0]) && isDigit(token[1]))) {
      registers.push_back(token.split('.').first.str());
    }
  }
  return registers;
}

CodeSize Listing::sizeOf(StringRef function) const {
  CodeSize size;
  StringMap<uint64_t> depthOf;
  for (StringRef line : lines.lookup(function)) {
    if (line.starts_with("@"))
      line = getToken(line).second.ltrim();
    if (!isLower(line.front()) || line.ends_with(":"))
      continue;
    for (StringRef instruction : split(line, " :: ")) {
      auto [opcode, operands] = getToken(instruction);
      bool isStore = opcode.starts_with("st.") || opcode.contains("_store") ||
                     opcode.starts_with("ds_write") || opcode.starts_with("s_cmp");
      size_t afterResult =
          isStore ? 0
                  : operands.find(',', operands.ltrim().starts_with("{") ? operands.find('}') : 0);
      uint64_t depth = 0;
      for (const std::string &source : registersIn(operands.substr(afterResult)))
        depth = std::max(depth, depthOf.lookup(source));
      ++depth;
      for (const std::string &result : registersIn(operands.take_front(afterResult)))
        depthOf[result] = depth;
      ++size.instructions;
      size.depth = std::max(size.depth, depth);
    }
  }
  return size;
}

} // namespace lanecheck
