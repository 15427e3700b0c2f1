#include "solvers/tables/lines.h"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>

#include "engine/error.h"

namespace biritz {
namespace {

constexpr std::size_t kBlockBytes = 1 << 16;
constexpr std::size_t kLongestLine = 1 << 20;
constexpr std::string_view kByteOrderMark = "\ufeff";

}  // namespace

void refuse_line(std::int64_t number, const std::string& cause) {
  throw InputError(fmt::format("line {}: {}", number, cause));
}

bool LineReader::read(Line& line) {
  if (!peek()) return false;
  line.number = ++lines_read_;
  line.text.clear();
  while (peek()) {
    const auto begin = block_.begin() + position_;
    const auto end =
        std::find_if(begin, block_.end(), [](char c) { return c == '\n' || c == '\r'; });
    line.text.append(begin, end);
    position_ += end - begin;
    if (line.text.size() > kLongestLine) {
      refuse_line(line.number, "the line is longer than the limit of 1 MB");
    }
    if (end == block_.end()) continue;
    if (block_[position_++] == '\r' && peek() == '\n') ++position_;
    break;
  }
  if (line.text.starts_with(kByteOrderMark)) line.text.erase(0, kByteOrderMark.size());
  return true;
}

std::optional<char> LineReader::peek() {
  if (position_ == block_.size()) read_block();
  return block_.empty() ? std::nullopt : std::optional(block_[position_]);
}

void LineReader::read_block() {
  block_.resize(kBlockBytes);
  block_.resize(input_->read(block_.data(), kBlockBytes).gcount());
  position_ = 0;
  if (input_->bad()) refuse_line(lines_read_ + 1, "the file cannot be read");
  if (lines_read_ == 0 && (block_.starts_with("\xff\xfe") || block_.starts_with("\xfe\xff"))) {
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if (reinterpret_cast<std::intptr_t>(converter) == -1) {
      refuse_line(1, "this system cannot read UTF-16. Save the points in UTF-8");
    }
    from_utf16_ = {converter, iconv_close};
  }
  if (from_utf16_) decode_block();
  if (block_.find('\0') == std::string::npos) return;
  throw InputError("this is not text. Save the points as CSV in UTF-8, not as a workbook");
}

void LineReader::decode_block() {
  const bool is_end = block_.size() < kBlockBytes;
  undecoded_ += block_;
  block_.resize(2 * undecoded_.size());
  char* from = undecoded_.data();
  char* to = block_.data();
  std::size_t left = undecoded_.size();
  std::size_t room = block_.size();
  iconv(from_utf16_.get(), &from, &left, &to, &room);
  if (left > 0 && (errno != EINVAL || is_end)) throw InputError("its UTF-16 text is damaged");
  block_.resize(block_.size() - room);
  undecoded_.erase(0, undecoded_.size() - left);
}

}  // namespace biritz
