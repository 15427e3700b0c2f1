#include "engine/ranks/ranks.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "engine/device.h"
#include "engine/error.h"

namespace biritz {

IndexRange Ranks::share(std::int64_t count, int of_rank) const {
  return {count * of_rank / size(), count * (of_rank + 1) / size()};
}

int Ranks::threads(int requested) const {
  const bool is_chosen = requested > 0 || std::getenv("OMP_NUM_THREADS") != nullptr;
  return std::max(1, resolve_threads(requested) / (is_chosen ? 1 : place_.core_sharers));
}

void Ranks::sum(std::span<float> numbers) const {
  if (transport_) transport_->sum(numbers);
}

void Ranks::sum(std::span<double> numbers) const {
  if (transport_) transport_->sum(numbers);
}

void Ranks::broadcast(std::span<std::byte> bytes, int from) const {
  if (!transport_) return;
  transport_->meet();
  transport_->broadcast(bytes, from);
}

void Ranks::broadcast(std::string& text, int from) const {
  std::size_t length = text.size();
  broadcast(std::as_writable_bytes(std::span(&length, 1)), from);
  text.resize(length);
  broadcast(std::as_writable_bytes(std::span(text)), from);
}

std::vector<std::string> Ranks::gather(const std::string& text) const {
  std::vector<std::string> texts(size(), text);
  for (int from = 0; from < size(); ++from) broadcast(texts[from], from);
  return texts;
}

void Ranks::require_same(const std::string& what, const std::string& text) const {
  const std::vector<std::string> texts = gather(text);
  for (int other = 1; other < size(); ++other) {
    if (texts[other] == texts[0]) continue;
    throw InputError(
        fmt::format("all ranks need the same {}, but\n  rank 0 has {}\n  rank {} has {}", what,
                    texts[0], other, texts[other]));
  }
}

bool Ranks::any(bool holds) const {
  if (!transport_) return holds;
  transport_->meet();
  double votes = holds ? 1 : 0;
  sum({&votes, 1});
  return votes > 0;
}

}  // namespace biritz
