#include "harness/hardware/KernelWriter.h"

#include "oracles/judge/HostileInputs.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace lanecheck::hardware {

using ptx::Type;

/// The narrowest register that PTX has for data.
static constexpr Type halfWord{Type::Kind::Untyped, 16};

std::string moduleHeader(StringRef target) {
  return (".version 8.8\n.target " + target + "\n.address_size 64\n").str();
}

static Bits integerEdge(unsigned width, unsigned number) {
  Bits smallest = signBit(width), ones = ~Bits(0);
  // The ends of the range, shifts by about the width, the ends of narrower ranges, a number that
  // f32 rounds, and patterns in which no two bytes or selectors are alike.
  const Bits edges[] = {0,
                        1,
                        2,
                        3,
                        7,
                        ones,
                        ones - 1,
                        smallest,
                        smallest + 1,
                        smallest - 1,
                        smallest - 2,
                        width / 2,
                        width - 1,
                        width,
                        width + 1,
                        0x7f,
                        0x80,
                        0xff,
                        0x100,
                        0x7fff,
                        0x8000,
                        0xffff,
                        0x800000,
                        0x1000001,
                        0x80000000,
                        ones / 3,
                        0x0123456789abcdef,
                        0xfedcba9876543210};
  static_assert(std::size(edges) == KernelWriter::edgeCount);
  return edges[number] & lowBits(width);
}

static Bits floatEdge(Format format, unsigned number) {
  Bits smallestNormal = Bits(1) << fractionWidth(format), infinity = infinityBits(format);
  // The halves are ties when they round to an integer, and 2^31 is just too large for one.
  const Bits magnitudes[] = {0,
                             1,
                             smallestNormal - 1,
                             smallestNormal,
                             fromDouble(format, 0.5),
                             oneBits(format) - 1,
                             oneBits(format),
                             oneBits(format) + 1,
                             fromDouble(format, 1.5),
                             fromDouble(format, format == Format::F16 ? 0x1p15 : 0x1p31),
                             infinity - 1,
                             infinity,
                             quietNaNBits(format),
                             infinity + 1};
  static_assert(2 * std::size(magnitudes) == KernelWriter::edgeCount);
  return magnitudes[number / 2] | (number % 2 ? signBit(format) : 0);
}

Bits KernelWriter::edgeValue(Type type, unsigned number) {
  if (type.kind == Type::Kind::Predicate)
    return number % 2;
  Bits value = 0;
  for (unsigned half = 0; half < type.count; ++half) {
    unsigned own = (number + 11 * half) % edgeCount;
    value |= (type.isFloat() ? floatEdge(type.format, own) : integerEdge(type.elementWidth, own))
             << half * type.elementWidth;
  }
  return value;
}

Bits KernelWriter::valueOf(Type type, unsigned ordinal, unsigned thread) const {
  bool hasAllPairs = threads == threadsForPairs;
  unsigned enumerated = hasAllPairs ? edgeCount * edgeCount : edgeCount;
  if (thread < enumerated || type.kind == Type::Kind::Predicate) {
    if (ordinal == 0)
      return edgeValue(type, thread);
    if (ordinal == 1 && hasAllPairs)
      return edgeValue(type, thread / edgeCount);
    return edgeValue(type, scramble(thread << 8 | ordinal) % edgeCount);
  }
  Bits value = 0;
  for (unsigned half = 0; half < type.count; ++half)
    value |= hostileValue(thread, {type.elementWidth, type.format}, 2 * ordinal + half)
             << half * type.elementWidth;
  return value;
}

static unsigned storedWidth(Type type) { return std::max(type.width(), 16U); }

std::string KernelWriter::newRegister(Type type) {
  std::string value = "%v" + utostr(registers++);
  line(".reg .{0} {1};", type.width() == 1 ? "pred" : "b" + utostr(storedWidth(type)), value);
  return value;
}

std::string KernelWriter::addBuffer(const std::string &bufferName, unsigned elementBytes,
                                    unsigned length, unsigned stride,
                                    function_ref<Bits(unsigned, unsigned)> valueOfElement) {
  bundled.arguments.push_back({static_cast<unsigned>(bundled.buffers.size())});
  DeviceBuffer &buffer =
      bundled.buffers.emplace_back(DeviceBuffer{.name = bufferName, .elementBytes = elementBytes});
  unsigned count = hasData ? threads * length : 0;
  buffer.initial.resize(count * elementBytes);
  for (unsigned index = 0; index < count; ++index)
    writeBits(buffer.initial, index * elementBytes, elementBytes,
              valueOfElement(index / length, index % length));

  parameters.push_back(".param .u64 " + bufferName);
  std::string address = newRegister(*Type::parse("b64"));
  line("ld.param.u64 {0}, [{1}];", address, bufferName);
  line("mad.wide.u32 {0}, %thread, {1}, {0};", address, stride);
  return address;
}

std::string KernelWriter::input(Type type) {
  // The bits above a narrow operand are a part of the test.
  Type stored = type.width() == 8 ? halfWord : type;
  return input(type,
               [&, ordinal = inputs](unsigned thread) { return valueOf(stored, ordinal, thread); });
}

std::string KernelWriter::input(Type type, function_ref<Bits(unsigned)> valueOfThread) {
  unsigned bytes = storedWidth(type) / 8;
  std::string address = addBuffer("in" + utostr(inputs++), bytes, 1, bytes,
                                  [&](unsigned thread, unsigned) { return valueOfThread(thread); });
  std::string value = newRegister(type.width() == 1 ? halfWord : type);
  line("ld.global.b{0} {1}, [{2}];", 8 * bytes, value, address);
  if (type.width() > 1)
    return value;
  std::string predicate = newRegister(type);
  line("setp.ne.u16 {0}, {1}, 0;", predicate, value);
  return predicate;
}

void KernelWriter::output(const std::string &value, Type type) {
  std::string stored = value;
  if (type.width() == 1) {
    stored = newRegister(halfWord);
    line("selp.u16 {0}, 1, 0, {1};", stored, value);
  }
  unsigned bytes = storedWidth(type) / 8;
  std::string address = addBuffer("out" + utostr(outputs++), bytes, 1, bytes,
                                  [](unsigned, unsigned) { return ~Bits(0) / 0xff * 0xa5; });
  line("st.global.b{0} [{1}], {2};", 8 * bytes, address, stored);
}

std::string KernelWriter::cell(Type type, unsigned length, bool isUniform) {
  unsigned bytes = type.width() / 8, ordinal = inputs++;
  return addBuffer("cell" + utostr(ordinal), bytes, length, isUniform ? 0 : bytes * length,
                   [&](unsigned thread, unsigned element) {
                     return valueOf(type, ordinal, (thread + 5 * (element + isUniform)) % threads);
                   });
}

std::string KernelWriter::argument(const Bytes &bytes) {
  bundled.arguments.push_back({.bytes = bytes});
  parameters.push_back(formatv(".param .align 16 .b8 given[{0}]", bytes.size()));
  return "given";
}

BundledCase KernelWriter::finish() {
  bundled.kernel = name;
  bundled.block = {threads, 1, 1};
  bundled.ptx = preamble + ".visible .entry " + name + "(\n  " + join(parameters, ", ") +
                ")\n{\n  .reg .b32 %thread;\n  mov.u32 %thread, %tid.x;\n" + body + "  ret;\n}\n";
  return std::move(bundled);
}

} // namespace lanecheck::hardware
