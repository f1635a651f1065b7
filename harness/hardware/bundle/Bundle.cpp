#include "harness/hardware/bundle/Bundle.h"

#include <nlohmann/json.hpp>
#include <zlib.h>

#include <cstring>
#include <filesystem>
#include <unistd.h>

using nlohmann::json;

namespace lanecheck::hardware {

constexpr size_t maxLineMebibytes = 256;
/// In the order of `Format` and of `Observation::Ending`.
constexpr std::array formatNames{"", "f16", "bf16", "f32", "f64"};
constexpr std::array endingNames{"finished", "faulted", "hung", "skipped", "refused"};
constexpr std::string_view hexDigits = "0123456789abcdef";

Bits readBits(const Bytes &bytes, size_t offset, unsigned count) {
  Bits value = 0;
  for (unsigned index = 0; index < count; ++index)
    value |= Bits(bytes[offset + index]) << 8 * index;
  return value;
}

void writeBits(Bytes &bytes, size_t offset, unsigned count, Bits value) {
  for (unsigned index = 0; index < count; ++index)
    bytes[offset + index] = static_cast<uint8_t>(value >> 8 * index);
}

std::string DeviceIdentity::describe() const {
  return name + " (sm_" + std::to_string(capability) + "), driver " + driver;
}

static void require(bool condition, const char *problem) {
  if (!condition)
    throw std::runtime_error(problem);
}

// To JSON.

static std::string lineOf(const json &value) {
  return value.dump(-1, ' ', /*ensure_ascii=*/true, json::error_handler_t::replace) + "\n";
}

static json toJson(const Bytes &bytes) {
  std::string text;
  text.reserve(2 * bytes.size());
  for (uint8_t byte : bytes)
    text.append({hexDigits[byte >> 4], hexDigits[byte & 15]});
  return text;
}

static json toJson(const Contents &contents) {
  json object{{"bytes", toJson(contents.bytes)}};
  if (contents.open != Bytes(contents.open.size()))
    object["open"] = toJson(contents.open);
  for (const FloatRange &range : contents.floats) {
    json &entry = object["floats"].emplace_back(
        json{range.offset, formatNames[static_cast<unsigned>(range.format)], range.mayBeNaN});
    if (range.bounds)
      entry.push_back(*range.bounds);
  }
  return object;
}

static json toJson(const DeviceBuffer &buffer) {
  json object{{"name", buffer.name},
              {"variable", buffer.isVariable},
              {"element_bytes", buffer.elementBytes},
              {"initial", toJson(buffer.initial)}};
  if (buffer.model)
    object["model"] = toJson(*buffer.model);
  if (buffer.source)
    object["source"] = toJson(*buffer.source);
  return object;
}

static json toJson(const Argument &argument) {
  return argument.buffer ? json(*argument.buffer) : toJson(argument.bytes);
}

template <typename T>
static json toJson(const std::vector<T> &values) {
  json array = json::array();
  for (const T &value : values)
    array.push_back(toJson(value));
  return array;
}

static json toJson(const Observation &observed) {
  return {{"ending", endingNames[static_cast<unsigned>(observed.ending)]},
          {"message", observed.message},
          {"buffers", toJson(observed.buffers)}};
}

static json toJson(const DeviceIdentity &device) {
  return {{"name", device.name}, {"capability", device.capability}, {"driver", device.driver}};
}

static json toJson(const BundledCase &subject) {
  json object{{"name", subject.name},
              {"verdict", subject.verdict},
              {"target", subject.target},
              {"ptx", subject.ptx},
              {"kernel", subject.kernel},
              {"block", subject.block},
              {"arguments", toJson(subject.arguments)},
              {"buffers", toJson(subject.buffers)},
              {"model_fault", subject.modelFault}};
  if (subject.observed)
    object["observed"] = toJson(*subject.observed);
  return object;
}

// From JSON.

template <typename Enum, size_t Count>
static Enum named(const json &name, const std::array<const char *, Count> &names) {
  auto found = std::find(names.begin(), names.end(), name.get<std::string>());
  require(found != names.end() && **found, "a float type or an ending is not known");
  return static_cast<Enum>(found - names.begin());
}

static Bytes bytesOf(const json &value) {
  const auto &text = value.get_ref<const std::string &>();
  require(text.size() % 2 == 0 && text.find_first_not_of(hexDigits) == std::string::npos,
          "bytes are not pairs of hex digits");
  auto digit = [](char letter) { return letter <= '9' ? letter - '0' : letter - 'a' + 10; };
  Bytes bytes(text.size() / 2);
  for (size_t index = 0; index < bytes.size(); ++index)
    bytes[index] = digit(text[2 * index]) << 4 | digit(text[2 * index + 1]);
  return bytes;
}

static Contents contentsOf(const json &object, size_t size) {
  Contents contents{bytesOf(object.at("bytes")),
                    object.contains("open") ? bytesOf(object["open"]) : Bytes(size)};
  require(contents.bytes.size() == size && contents.open.size() == size,
          "a buffer's contents differ in size");
  for (const json &entry : object.value("floats", json::array())) {
    FloatRange &range = contents.floats.emplace_back(
        FloatRange{entry.at(0), named<Format>(entry.at(1), formatNames), entry.at(2)});
    if (entry.size() > 3)
      range.bounds = entry[3].get<std::array<uint64_t, 2>>();
    require(range.offset < size && widthOf(range.format) / 8 <= size - range.offset,
            "a float lies outside its buffer");
  }
  return contents;
}

static DeviceBuffer bufferOf(const json &object) {
  DeviceBuffer buffer{object.at("name"), object.at("variable"), object.at("element_bytes"),
                      bytesOf(object.at("initial"))};
  require(buffer.elementBytes >= 1 && buffer.elementBytes <= sizeof(Bits),
          "an element is not of 1 to 16 bytes");
  if (object.contains("model"))
    buffer.model = contentsOf(object["model"], buffer.initial.size());
  if (object.contains("source"))
    buffer.source = contentsOf(object["source"], buffer.initial.size());
  return buffer;
}

static Observation observationOf(const json &object) {
  Observation observed{named<Observation::Ending>(object.at("ending"), endingNames),
                       object.at("message")};
  for (const json &buffer : object.at("buffers"))
    observed.buffers.push_back(bytesOf(buffer));
  return observed;
}

static DeviceIdentity deviceOf(const json &object) {
  return {object.at("name"), object.at("capability"), object.at("driver")};
}

static BundledCase caseOf(const json &object) {
  BundledCase subject{object.at("name"), object.at("verdict"), object.at("target"),
                      object.at("ptx"),  object.at("kernel"),  object.at("block")};
  require(subject.target.starts_with("sm_"), "the target is not NVIDIA's");
  subject.modelFault = object.at("model_fault");
  for (const json &buffer : object.at("buffers"))
    subject.buffers.push_back(bufferOf(buffer));
  for (const json &argument : object.at("arguments")) {
    require(argument.is_string() || argument.get<uint64_t>() < subject.buffers.size(),
            "an argument names no buffer");
    subject.arguments.push_back(argument.is_string() ? Argument{.bytes = bytesOf(argument)}
                                                     : Argument{argument.get<unsigned>()});
  }
  if (!object.contains("observed"))
    return subject;
  subject.observed = observationOf(object["observed"]);
  auto hasSameSize = [](const Bytes &bytes, const DeviceBuffer &buffer) {
    return bytes.size() == buffer.initial.size();
  };
  require(subject.observed->ending != Observation::Ending::Finished ||
              std::ranges::equal(subject.observed->buffers, subject.buffers, hasSameSize),
          "the observed buffers differ in size");
  return subject;
}

std::string Observation::encode() const { return lineOf(toJson(*this)); }
Observation Observation::decode(const std::string &line) {
  return observationOf(json::parse(line));
}
std::string DeviceIdentity::encode() const { return lineOf(toJson(*this)); }
DeviceIdentity DeviceIdentity::decode(const std::string &line) {
  return deviceOf(json::parse(line));
}

// Files.

using GzFile = std::unique_ptr<gzFile_s, decltype(&gzclose)>;

struct BundleReader::File {
  std::string path;
  GzFile stream;
  unsigned lineNumber = 0;

  /// Empty at the end.
  std::string readLine() {
    ++lineNumber;
    std::string line;
    char piece[1 << 16];
    while (!line.ends_with('\n') && gzgets(stream.get(), piece, sizeof(piece))) {
      require(*piece, "it is not text");
      require(line.size() < maxLineMebibytes << 20, "a line is longer than 256 MiB");
      line += piece;
    }
    int status = Z_OK;
    gzerror(stream.get(), &status);
    require(status != Z_ERRNO, std::strerror(errno));
    require(status == Z_OK, "it is damaged or cut short");
    return line;
  }

  [[noreturn]] void fail(const std::exception &error) const {
    throw std::runtime_error("cannot read " + path + ": line " + std::to_string(lineNumber) + ": " +
                             error.what());
  }
};

BundleReader::BundleReader(const std::string &path)
    : file(new File{path, {gzopen(path.c_str(), "rbe"), gzclose}}) {
  if (!file->stream)
    throw std::runtime_error("cannot read " + path + ": " + std::strerror(errno));
  try {
    json header = json::parse(file->readLine(), nullptr, /*allow_exceptions=*/false);
    require(header.contains("lanecheck_bundle"), "it is not a bundle of `lanecheck export`");
    require(header["lanecheck_bundle"] == bundleFormat, "a later version of lanecheck wrote it");
    if (header.contains("device"))
      device = deviceOf(header["device"]);
  } catch (const std::exception &error) {
    file->fail(error);
  }
}

BundleReader::~BundleReader() = default;

std::optional<BundledCase> BundleReader::next() {
  try {
    std::string line = file->readLine();
    if (line.empty())
      return std::nullopt;
    BundledCase subject = caseOf(json::parse(line));
    require(!device || subject.observed, "a case of a recording has no result");
    return subject;
  } catch (const std::exception &error) {
    file->fail(error);
  }
}

struct BundleWriter::File {
  std::string path;
  /// Empty if the path is written directly.
  std::string draft;
  GzFile stream{nullptr, gzclose};

  ~File() { unlink(draft.c_str()); }

  void check(bool hasWorked) const {
    if (!hasWorked)
      throw std::runtime_error("cannot write " + path + ": " + std::strerror(errno));
  }

  void write(const json &value) const {
    std::string line = lineOf(value);
    check(gzfwrite(line.data(), line.size(), 1, stream.get()) == 1);
  }
};

BundleWriter::BundleWriter(const std::string &path, const std::optional<DeviceIdentity> &device)
    : file(new File{path}) {
  // Renaming would put a file in place of a link, a pipe or a device such as /dev/stdout.
  std::error_code ignored;
  std::filesystem::file_status status = std::filesystem::symlink_status(path, ignored);
  if (!exists(status) || is_regular_file(status))
    file->draft = path + ".draft-" + std::to_string(getpid());
  file->stream.reset(gzopen((file->draft.empty() ? path : file->draft).c_str(), "wbe"));
  file->check(file->stream != nullptr);
  json header{{"lanecheck_bundle", bundleFormat}};
  if (device)
    header["device"] = toJson(*device);
  file->write(header);
}

BundleWriter::~BundleWriter() = default;

void BundleWriter::add(const BundledCase &subject) { file->write(toJson(subject)); }

void BundleWriter::finish() {
  file->check(gzclose(file->stream.release()) == Z_OK);
  file->check(file->draft.empty() || rename(file->draft.c_str(), file->path.c_str()) == 0);
}

} // namespace lanecheck::hardware
