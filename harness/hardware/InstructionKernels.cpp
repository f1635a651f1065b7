#include "harness/hardware/InstructionKernels.h"

#include "harness/hardware/KernelWriter.h"
#include "oracles/config/Target.h"
#include "oracles/judge/HostileInputs.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace lanecheck::hardware {
namespace {

using ptx::Control;
using ptx::Modifier;
using ptx::Type;
using Registers = SmallVector<std::string, 8>;

constexpr Type predicate{Type::Kind::Predicate, 1}, word{Type::Kind::Unsigned, 32},
    pointer{Type::Kind::Unsigned, 64};
constexpr unsigned warpSize = 32;

std::string vectorOf(const Registers &elements) {
  return elements.size() == 1 ? elements.front() : "{" + join(elements, ", ") + "}";
}

/// Bytes that are all different, and often have their top bit set.
Bytes arbitraryBytes(unsigned count) {
  Bytes bytes(count);
  for (auto [index, byte] : enumerate(bytes))
    byte = 0x9d * (index + 1);
  return bytes;
}

class FormWriter : KernelWriter {
public:
  FormWriter(const InstructionForm &subject, bool hasData)
      : KernelWriter(nameFor(subject), hasData), form(ptx::Form::decode(subject.mnemonic)),
        letters(StringRef(form.operandLetters).take_front(subject.operandCount)) {}

  BundledCase write() {
    if (const Control *control = std::get_if<Control>(&form.opcode->handler))
      writeControl(*control);
    else if (form.name == "bar")
      writeBarrier("-1", warpSize);
    else if (form.name.ends_with("matrix"))
      writeMatrices();
    else if (std::holds_alternative<ptx::Collective>(form.opcode->handler) &&
             !letters.contains('a'))
      writeExchange();
    else if (form.name == "cvta" || form.name == "isspacep")
      writeAddressSpaces();
    else if (letters.contains('a'))
      writeAccess();
    else if (form.name == "fns")
      writeNthBit();
    else if (letters.size() > 1)
      writeArithmetic();
    else
      writeWithoutResult();
    return finish();
  }

private:
  static std::string nameFor(const InstructionForm &subject) {
    std::string text = subject.mnemonic + "_" + utostr(subject.operandCount);
    std::ranges::replace_if(text, [](char letter) { return !isAlnum(letter); }, '_');
    return text;
  }

  void instruction(const Registers &operands) {
    line("{0} {1};", form.mnemonic, join(operands, ", "));
  }

  /// Writes the instruction, and makes its results outputs.
  void compute(Registers sources, bool hasSecondResult = false) {
    Type type = form.operandTypes[0];
    std::string result = newRegister(type), second = hasSecondResult ? newRegister(predicate) : "";
    sources.insert(sources.begin(), hasSecondResult ? result + "|" + second : result);
    instruction(sources);
    output(result, type);
    if (hasSecondResult)
      output(second, predicate);
  }

  void writeArithmetic() {
    if (letters.size() > 2)
      threads = threadsForPairs;
    bool hasTable = form.name == "lop3";
    Registers sources;
    for (unsigned index = 1; index < letters.size() - hasTable; ++index)
      sources.push_back(input(form.operandTypes[index]));
    if (hasTable) {
      for (const char *table : {"0x01", "0x1b", "0x5a", "0x80", "0x96", "0xca", "0xe8"})
        compute({sources[0], sources[1], sources[2], table});
    } else if (form.has(Modifier::CarryOut) || is_contained({"addc", "subc", "madc"}, form.name)) {
      writeCarryChain(sources);
    } else {
      bool isHalf = form.type.isFloat() && form.type.width() == 16;
      compute(sources, /*hasSecondResult=*/form.name == "setp" && !isHalf);
    }
  }

  /// The flag is set from an input before, and read back after.
  void writeCarryChain(const Registers &sources) {
    bool subtracts = form.name.starts_with("sub");
    std::string flag = input(word, [](unsigned thread) { return scramble(thread) & 1; });
    line(subtracts ? "sub.cc.u32 {0}, 0, {0};" : "add.cc.u32 {0}, {0}, -1;", flag);
    compute(sources);
    line("{0}.u32 {1}, 0, 0;", subtracts ? "subc" : "addc", flag);
    output(flag, word);
  }

  /// Few edge values are a bit's position, and the result for the others is undefined.
  void writeNthBit() {
    threads = threadsForPairs;
    compute({input(word), input(word, [](unsigned thread) { return thread / edgeCount % 32; }),
             input(word, [](unsigned thread) { return scramble(thread) % 11 - 5; })});
  }

  void writeWithoutResult() {
    std::string value = input(word);
    instruction(letters.empty() ? Registers() : Registers{"1"});
    output(value, word);
  }

  // Exchanges.

  /// A quarter of the warps hold one value, a quarter two, and the others any.
  std::string inputByWarp(Type type) {
    return input(type, [&](unsigned thread) {
      unsigned warp = thread / warpSize;
      uint64_t own = warp % 4 == 0 ? 0 : scramble(thread) % (warp % 4 == 1 ? 2 : edgeCount);
      return edgeValue(type, warp / 4 * 3 + own);
    });
  }

  /// The later warps work as two halves.
  Bits memberMask(unsigned thread) const {
    return thread < threads * 3 / 4 ? 0xffffffff : thread % warpSize < 16 ? 0xffff : 0xffff0000;
  }

  void writeExchange() {
    threads = BlockSize::maxThreads;
    Registers sources;
    if (form.name == "shfl") {
      // Each segment mask with the clamps that CUDA uses, and a few pairs that it does not.
      static constexpr unsigned bounds[] = {0x001f, 0x0000, 0x101f, 0x1000, 0x181f, 0x1800,
                                            0x1c1f, 0x1e00, 0x1f1f, 0x0007, 0x1803, 0x0a15};
      sources = {input(word, [](unsigned thread) { return thread + 1; }),
                 input(word, [](unsigned thread) { return scramble(thread) % 40; }),
                 input(word, [](unsigned thread) {
                   return bounds[thread / warpSize % std::size(bounds)];
                 })};
    } else {
      sources = {inputByWarp(form.operandTypes[1])};
    }
    if (letters.contains('m'))
      sources.push_back(input(word, [&](unsigned thread) { return memberMask(thread); }));
    compute(sources, form.name == "shfl" || form.mnemonic.starts_with("match.all"));
  }

  /// Threads swap values through shared memory, across the barrier, within groups of `reach`.
  void writeBarrier(const std::string &operands, unsigned reach) {
    std::string value = input(word), base = newRegister(word), place = newRegister(word);
    line(".shared .align 4 .b8 board[{0}];", 4 * threads);
    line("mov.u32 {0}, board;", base);
    line("mad.lo.u32 {0}, %thread, 4, {1};", place, base);
    line("st.shared.b32 [{0}], {1};", place, value);
    if (form.has(Modifier::Arrive)) {
      instruction({operands});
      line("bar.sync 0;");
    } else if (form.type.width() == 0) {
      instruction({operands});
    } else {
      for (unsigned share : {0U, threads / 3, threads})
        compute({operands, input(predicate, [&](unsigned thread) { return thread < share; })});
    }
    line("xor.b32 {0}, %thread, {1};", place, reach - 1);
    line("mad.lo.u32 {0}, {0}, 4, {1};", place, base);
    line("ld.shared.b32 {0}, [{1}];", value, place);
    output(value, word);
  }

  // Memory.

  /// The suffix that names a state space, as `.shared::cta`. Empty for a generic address.
  std::string spaceSuffix() const {
    for (StringRef suffix : split(form.mnemonic, '.'))
      if (is_contained({"global", "const", "local", "shared", "param"}, suffix.split(':').first))
        return "." + suffix.str();
    return "";
  }

  void copy(StringRef toSpace, StringRef to, StringRef fromSpace, StringRef from, unsigned bytes) {
    unsigned step = std::min(bytes, 8U);
    std::string value = newRegister({Type::Kind::Untyped, static_cast<uint8_t>(8 * step)});
    for (unsigned offset = 0; offset < bytes; offset += step) {
      line("ld{0}.b{1} {2}, [{3}+{4}];", fromSpace, 8 * step, value, from, offset);
      line("st{0}.b{1} [{2}+{3}], {4};", toSpace, 8 * step, to, offset, value);
    }
  }

  /// Calls `use` with the address, within the space, of the thread's values. What it leaves there
  /// is an output.
  void inSpace(StringRef space, Type type, function_ref<void(const std::string &)> use) {
    unsigned bytes = type.width() / 8 * form.vectorLength;
    if (space.empty() || space == ".global")
      return use(cell(type, form.vectorLength, is_contained({"ldu", "prefetchu"}, form.name)));
    std::string address = newRegister(pointer);
    if (space.starts_with(".param")) {
      line("mov.u64 {0}, {1};", address, argument(arbitraryBytes(bytes)));
      return use(address);
    }
    if (space == ".const") {
      Bytes table = arbitraryBytes(bytes);
      preamble += formatv(".const .align 32 .b8 {0}_table[{1}] = {{{2}};\n", name, bytes,
                          join(map_range(table, [](uint8_t byte) { return utostr(byte); }), ", "));
      line("mov.u64 {0}, {1}_table;", address, name);
      return use(address);
    }
    bool isShared = space != ".local";
    StringRef plainSpace = isShared ? ".shared" : ".local";
    std::string home = cell(type, form.vectorLength);
    line("{0} .align 32 .b8 staged{1}[{2}];", plainSpace, isShared,
         isShared ? threads * bytes : bytes);
    line("mov.u64 {0}, staged{1};", address, isShared);
    line("mad.wide.u32 {0}, %thread, {1}, {0};", address, isShared ? bytes : 0);
    copy(plainSpace, address, ".global", home, bytes);
    use(address);
    copy(".global", home, plainSpace, address, bytes);
  }

  Registers vectorInput(Type type) {
    Registers elements;
    std::generate_n(std::back_inserter(elements), form.vectorLength, [&] { return input(type); });
    return elements;
  }

  Registers vectorRegisters(Type type) {
    Registers elements;
    std::generate_n(std::back_inserter(elements), form.vectorLength,
                    [&] { return newRegister(type); });
    return elements;
  }

  void accessAt(const std::string &address) {
    Registers operands, results;
    for (auto [index, letter] : enumerate(letters)) {
      if (letter == 'a')
        operands.push_back("[" + address + "]");
      else if (index == 0)
        operands.push_back(vectorOf(results = vectorRegisters(form.type)));
      else
        operands.push_back(vectorOf(vectorInput(form.type)));
    }
    instruction(operands);
    for (const std::string &result : results)
      output(result, form.type);
  }

  /// Each thread fills a row of shared memory, gives another thread's, and reads its own again.
  void writeMatrices() {
    std::string base = newRegister(pointer), own = newRegister(pointer),
                given = newRegister(pointer);
    std::string other = newRegister(word);
    Registers row = {input(word), input(word), input(word), input(word)};
    line(".shared .align 16 .b8 rows[{0}];", 16 * threads);
    line("mov.u64 {0}, rows;", base);
    line("mad.wide.u32 {0}, %thread, 16, {1};", own, base);
    line("st.shared.v4.b32 [{0}], {1};", own, vectorOf(row));
    line("xor.b32 {0}, %thread, 5;", other);
    line("mad.wide.u32 {0}, {1}, 16, {2};", given, other, base);
    if (!form.has(Modifier::Shared))
      line("cvta.shared.u64 {0}, {0};", given);
    bool loads = form.name == "ldmatrix";
    Registers fragments = loads ? vectorRegisters(word) : vectorInput(word);
    Registers operands = {"{" + join(fragments, ", ") + "}", "[" + given + "]"};
    line("bar.sync 0;");
    instruction({operands[!loads], operands[loads]});
    line("bar.sync 0;");
    line("ld.shared.v4.b32 {0}, [{1}];", vectorOf(row), own);
    for (const std::string &result : loads ? fragments : row)
      output(result, word);
  }

  void writeAccess() {
    std::string space = spaceSuffix();
    if (space == ".param::entry")
      return accessAt(argument(arbitraryBytes(form.type.width() / 8 * form.vectorLength)));
    if (form.has(Modifier::Param))
      return writeCall(form.type);
    // Orders and scopes change no value here, so the pairs are spent on the plain forms.
    if (is_contained({"atom", "red"}, form.name) && !form.has(Modifier::Strong))
      threads = threadsForPairs;
    inSpace(space, form.type.width() ? form.type : word,
            [&](const std::string &address) { accessAt(address); });
  }

  /// Addresses differ from the model's, so what is compared is what they lead to.
  void writeAddressSpaces() {
    std::string generic = newRegister(pointer);
    if (form.name == "isspacep") {
      for (StringRef space : {".global", ".shared", ".local"})
        inSpace(space, word, [&](const std::string &address) {
          line("cvta{0}.u64 {1}, {2};", space, generic, address);
          compute({generic});
        });
      return;
    }
    std::string space = spaceSuffix(), value = newRegister(word);
    inSpace(space, word, [&](const std::string &address) {
      bool goesBack = form.has(Modifier::To);
      line("cvta{0}.u64 {1}, {2};", space, generic, address);
      if (goesBack)
        instruction({generic, generic});
      line("ld{0}.b32 {1}, [{2}];", goesBack ? space : "", value, generic);
      output(value, word);
    });
  }

  // Control flow.

  /// A call of a function that returns its argument, with the form wherever it fits.
  void writeCall(Type type) {
    std::string shape = (form.vectorLength > 1 ? ".v" + utostr(form.vectorLength) : "") + ".b" +
                        utostr(type.width());
    auto spelt = [&](StringRef name, const std::string &otherwise) {
      return form.name == name ? form.mnemonic.str() : name.str() + otherwise;
    };
    std::string load = spelt("ld", ".param" + shape), store = spelt("st", ".param" + shape);
    auto declared = [&](StringRef variable) {
      return formatv(".param .align 16 .b8 {0}[{1}]", variable,
                     type.width() / 8 * form.vectorLength)
          .str();
    };
    Registers own;
    for (unsigned index = 0; index < form.vectorLength; ++index)
      own.push_back("%own" + utostr(index));
    preamble += formatv(".func ({0}) {1}_echo(\n  {2})\n{{\n  .reg .b{3} %own<8>;\n"
                        "  {4} {6}, [taken];\n  {5} [returned], {6};\n  {7};\n}\n",
                        declared("returned"), name, declared("taken"), std::max(type.width(), 16U),
                        load, store, vectorOf(own), spelt("ret", ""));

    Registers arguments = vectorInput(type), results = vectorRegisters(type);
    line("{0};", declared("passed"));
    line("{0};", declared("answer"));
    line("{0} [passed], {1};", store, vectorOf(arguments));
    line("{0} (answer), {1}_echo, (passed);", spelt("call", ""), name);
    line("{0} {1}, [answer];", load, vectorOf(results));
    for (const std::string &result : results)
      output(result, type);
  }

  /// One of `count` ways for each thread, or for each warp if the form promises that.
  std::string inputOfWays(Type type, unsigned count) {
    return input(type, [&](unsigned thread) {
      return (form.has(Modifier::Uniform) ? thread / warpSize : scramble(thread)) % count;
    });
  }

  void writeControl(Control control) {
    switch (control) {
    case Control::ActiveMask:
      threads = warpSize + 20;
      return compute({});
    case Control::Barrier:
      threads = 4 * warpSize;
      return writeBarrier(letters.size() > form.requiredOperands || form.has(Modifier::Arrive)
                              ? "1, " + utostr(threads)
                              : "1",
                          threads);
    case Control::Call:
    case Control::Return:
      return writeCall(word);
    case Control::Branch:
    case Control::Exit: {
      std::string value = input(word);
      line("@{0} {1}{2};", inputOfWays(predicate, 2), form.mnemonic,
           control == Control::Branch ? " done" : "");
      output(value, word);
      return line("done:");
    }
    case Control::IndexedBranch: {
      std::string value = input(word), way = inputOfWays(word, 3);
      line("ways: .branchtargets way0, way1, way2;");
      instruction({way, "ways"});
      for (unsigned index = 0; index < 3; ++index) {
        line("way{0}:", index);
        output(value, word);
      }
    }
    }
  }

  const ptx::Form form;
  const StringRef letters;
};

} // namespace

BundledCase kernelFor(const InstructionForm &form) {
  BundledCase bundled = FormWriter(form, /*hasData=*/true).write();
  bundled.name = form.mnemonic;
  if (form.operandCount > ptx::Form::decode(form.mnemonic).requiredOperands)
    bundled.name += " with " + utostr(form.operandCount) + " operands";
  bundled.target = form.target;
  bundled.ptx.insert(0, moduleHeader(form.target));
  return bundled;
}

std::string definitionsFor(const InstructionForm &form) {
  return FormWriter(form, /*hasData=*/false).write().ptx;
}

} // namespace lanecheck::hardware
