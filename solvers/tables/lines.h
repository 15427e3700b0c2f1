#pragma once

#include <iconv.h>

#include <cstdint>
#include <istream>
#include <memory>
#include <optional>
#include <string>

namespace biritz {

struct Line {
  std::int64_t number = 0;  ///< Counted from 1, as an editor does.
  std::string text;
};

/// Throws an InputError that names the line, though not the file.
[[noreturn]] void refuse_line(std::int64_t number, const std::string& cause);

/// The lines of a text in UTF-8, or in UTF-16 with a byte order mark. They end with LF, CR LF or
/// CR.
class LineReader {
 public:
  explicit LineReader(std::istream& input) : input_(&input) {}

  /// False at the end.
  bool read(Line& line);

 private:
  std::optional<char> peek();
  void read_block();
  void decode_block();

  std::istream* input_;
  std::string block_;
  std::size_t position_ = 0;  ///< In `block_`.
  std::int64_t lines_read_ = 0;
  std::unique_ptr<void, int (*)(iconv_t)> from_utf16_{nullptr, nullptr};
  std::string undecoded_;  ///< The start of a character that ends in the next block.
};

}  // namespace biritz
