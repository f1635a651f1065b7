#include "harness/hardware/bundle/Agreement.h"

#include <algorithm>

namespace lanecheck::hardware {

constexpr size_t elementsShown = 4;
/// In the order of `Agreement`.
constexpr const char *agreementNames[] = {"agrees",    "confirmed", "not shown",
                                          "disagrees", "skipped",   "refused"};

static std::string hex(Bits value, unsigned bytes) {
  std::string text = "0x";
  for (unsigned digit = 2 * bytes; digit-- > 0;)
    text += "0123456789abcdef"[value >> 4 * digit & 15];
  return text;
}

static bool contains(const FloatRange &range, Bits value) {
  if (isNaN(range.format, value))
    return range.mayBeNaN;
  auto rank = [&](Bits bits) {
    auto magnitude = static_cast<SignedBits>(magnitudeOf(range.format, bits));
    return bits & signBit(range.format) ? -magnitude - 1 : magnitude;
  };
  return range.bounds && rank((*range.bounds)[0]) <= rank(value) &&
         rank(value) <= rank((*range.bounds)[1]);
}

static std::string describe(const FloatRange &range) {
  if (!range.bounds)
    return "any NaN";
  unsigned bytes = widthOf(range.format) / 8;
  return hex((*range.bounds)[0], bytes) + " to " + hex((*range.bounds)[1], bytes) +
         (range.mayBeNaN ? " or NaN" : "");
}

std::vector<std::string> departures(const DeviceBuffer &buffer, const Contents &allowed,
                                    const Bytes &actual, const std::string &whose) {
  std::vector<std::string> lines;
  size_t count = 0;
  auto report = [&](size_t offset, unsigned bytes, const std::string &wanted) {
    if (++count > elementsShown)
      return;
    size_t skew = offset % buffer.elementBytes;
    lines.push_back(buffer.name + "[" + std::to_string(offset / buffer.elementBytes) + "]" +
                    (skew ? "+" + std::to_string(skew) : "") + " is " +
                    hex(readBits(actual, offset, bytes), bytes) + "; " + whose + " has " + wanted);
  };
  for (size_t offset = 0; offset < actual.size(); offset += buffer.elementBytes) {
    unsigned bytes = std::min<size_t>(buffer.elementBytes, actual.size() - offset);
    Bits wanted = readBits(allowed.bytes, offset, bytes);
    Bits open = readBits(allowed.open, offset, bytes);
    if ((readBits(actual, offset, bytes) ^ wanted) & ~open)
      report(offset, bytes,
             hex(wanted, bytes) + (open ? ", with the bits " + hex(open, bytes) + " open" : ""));
  }
  for (const FloatRange &range : allowed.floats)
    if (unsigned bytes = widthOf(range.format) / 8;
        !contains(range, readBits(actual, range.offset, bytes)))
      report(range.offset, bytes, describe(range));
  if (count > elementsShown)
    lines.push_back("and " + std::to_string(count - elementsShown) + " more in " + buffer.name);
  return lines;
}

static std::vector<std::string> departuresFrom(std::optional<Contents> DeviceBuffer::*side,
                                               const std::string &whose,
                                               const BundledCase &subject) {
  std::vector<std::string> lines;
  for (size_t index = 0; index < subject.buffers.size(); ++index)
    if (const DeviceBuffer &buffer = subject.buffers[index]; buffer.*side)
      std::ranges::move(
          departures(buffer, *(buffer.*side), subject.observed->buffers[index], whose),
          std::back_inserter(lines));
  return lines;
}

Assessment assess(const BundledCase &subject) {
  using enum Observation::Ending;
  const Observation &observed = *subject.observed;
  bool isFinding = subject.verdict == "wrong-code" || subject.verdict == "race";
  if (observed.ending == Skipped || observed.ending == Refused)
    return {observed.ending == Skipped ? Agreement::Skipped : Agreement::Refused,
            {observed.message}};

  if (observed.ending != Finished) {
    if (subject.modelFault.empty())
      return {Agreement::Disagrees, {observed.message + "; in the model it runs to its end"}};
    return {isFinding ? Agreement::Confirmed : Agreement::Agrees,
            {observed.message + "; in the model, " + subject.modelFault}};
  }
  // A device need not notice a fault, so one that finishes does not contradict the model.
  std::vector<std::string> lines = departuresFrom(&DeviceBuffer::model, "the model", subject);
  if (!lines.empty())
    return {Agreement::Disagrees, lines};
  lines = departuresFrom(&DeviceBuffer::source, "the source", subject);
  if (!lines.empty())
    return {isFinding ? Agreement::Confirmed : Agreement::Disagrees, lines};
  if (isFinding)
    return {Agreement::NotShown,
            {"the device agrees with the model, and gave no value that the source forbids"}};
  return {};
}

std::string harmless(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char byte) { return (byte < ' ' && byte != '\n') || byte == 0x7f; }, '?');
  return text;
}

std::string Score::add(const std::string &name, const Assessment &assessment) {
  ++counts[assessment.agreement];
  if (assessment.agreement == Agreement::Skipped)
    ++skipped[assessment.details.front()];
  if (assessment.agreement == Agreement::Skipped || assessment.agreement == Agreement::Agrees)
    return "";
  constexpr size_t indent = 11;
  std::string text = agreementNames[static_cast<unsigned>(assessment.agreement)];
  text.resize(indent, ' ');
  text += name + "\n";
  for (const std::string &line : assessment.details)
    text.append(indent, ' ').append(line).append("\n");
  return harmless(text);
}

std::string Score::summary() const {
  size_t total = 0;
  std::string parts;
  for (auto [agreement, count] : counts) {
    parts.append(total ? ", " : ": ").append(agreementNames[static_cast<unsigned>(agreement)]);
    parts.append(" ").append(std::to_string(count));
    total += count;
  }
  std::string text = std::to_string(total) + (total == 1 ? " case" : " cases") + parts + "\n";
  for (const auto &[reason, count] : skipped)
    text.append("  ").append(std::to_string(count)).append(" skipped: ").append(reason + "\n");
  return harmless(text);
}

int Score::exitStatus() const {
  if (counts.contains(Agreement::Disagrees))
    return 1;
  bool hasRunNone = counts.size() == counts.count(Agreement::Skipped);
  return hasRunNone || counts.contains(Agreement::Refused) ? 3 : 0;
}

} // namespace lanecheck::hardware
