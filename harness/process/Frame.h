// Messages on a stream socket: ten decimal digits that give the length, then that many bytes.
// Needs only the C library, so that the programs at the far end can include it too.
#pragma once

#include <cerrno>
#include <charconv>
#include <cstdio>
#include <optional>
#include <string>
#include <string_view>
#include <sys/socket.h>

namespace lanecheck {

/// Where a child process finds its socket. Not standard output, to which libraries may print.
constexpr int parentSocket = 3;
constexpr size_t frameHeaderSize = 10;

/// False if the other end is gone.
inline bool writeFrame(int socket, std::string_view message) {
  std::string frame = std::to_string(message.size());
  frame.insert(0, frameHeaderSize - frame.size(), '0');
  frame += message;
  for (std::string_view rest = frame; !rest.empty();) {
    ssize_t count = send(socket, rest.data(), rest.size(), MSG_NOSIGNAL);
    if (count >= 0)
      rest.remove_prefix(count);
    else if (errno != EINTR)
      return false;
  }
  return true;
}

/// Nothing if the other end is gone.
inline std::optional<std::string> readFrame(int socket) {
  auto read = [socket](size_t size) -> std::optional<std::string> {
    std::string bytes(size, '\0');
    for (size_t done = 0; done < size;) {
      ssize_t count = recv(socket, bytes.data() + done, size - done, 0);
      if (count > 0)
        done += count;
      else if (count == 0 || errno != EINTR)
        return std::nullopt;
    }
    return bytes;
  };
  std::optional<std::string> header = read(frameHeaderSize);
  size_t size = 0;
  if (!header || std::from_chars(header->data(), header->data() + frameHeaderSize, size).ptr !=
                     header->data() + frameHeaderSize)
    return std::nullopt;
  return read(size);
}

} // namespace lanecheck
