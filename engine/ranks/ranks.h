#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace biritz {

/// The indices first … end − 1.
struct IndexRange {
  std::int64_t first = 0;
  std::int64_t end = 0;

  [[nodiscard]] std::int64_t count() const { return end - first; }
};

/// The processes that train together, seen from one of them. By default that one is alone, and
/// every call returns at once. `join_ranks` gives those that a launcher started.
///
/// The calls from `sum` on are collective: every rank makes the same ones in the same order, from
/// the thread that joined the ranks.
class Ranks {
 public:
  struct Place {
    int rank = 0;
    int size = 1;
    int local_rank = 0;    ///< Among the ranks on this machine.
    int core_sharers = 1;  ///< The ranks that may run on this one's cores, itself included.
  };

  /// What carries the numbers.
  class Transport {
   public:
    Transport() = default;
    Transport(const Transport&) = delete;
    Transport& operator=(const Transport&) = delete;
    virtual ~Transport() = default;

    virtual void sum(std::span<float> numbers) = 0;
    virtual void sum(std::span<double> numbers) = 0;
    virtual void broadcast(std::span<std::byte> bytes, int from) = 0;
    /// Waits for all the ranks, asleep if that takes long.
    virtual void meet() = 0;
  };

  Ranks() = default;
  Ranks(Place place, std::shared_ptr<Transport> transport)
      : place_(place), transport_(std::move(transport)) {}

  [[nodiscard]] int rank() const { return place_.rank; }
  [[nodiscard]] int size() const { return place_.size; }
  [[nodiscard]] int local_rank() const { return place_.local_rank; }

  /// This rank's part of `count` things. The parts follow each other, and differ by one at most.
  [[nodiscard]] IndexRange share(std::int64_t count) const { return share(count, rank()); }
  [[nodiscard]] IndexRange share(std::int64_t count, int of_rank) const;
  /// As `resolve_threads`, but 0 means this rank's part of the cores.
  [[nodiscard]] int threads(int requested) const;

  /// Replaces each number by its sum over the ranks, with the same bits on all of them.
  void sum(std::span<float> numbers) const;
  void sum(std::span<double> numbers) const;

  // A rank that waits long in one of the rest leaves its core to others.

  /// Overwrites the others' bytes with those of rank `from`.
  void broadcast(std::span<std::byte> bytes, int from = 0) const;
  void broadcast(std::string& text, int from = 0) const;

  /// Every rank's text, in order.
  [[nodiscard]] std::vector<std::string> gather(const std::string& text) const;
  /// Unless all give the same `text`, all throw an InputError that says `what` differs, and how.
  void require_same(const std::string& what, const std::string& text) const;

  /// Rank 0's value. A decision that rests on a clock or a file goes through this.
  template <class T>
    requires std::is_trivially_copyable_v<T>
  [[nodiscard]] T of_first(T value) const {
    broadcast(std::as_writable_bytes(std::span(&value, 1)));
    return value;
  }

  /// Whether it holds on some rank.
  [[nodiscard]] bool any(bool holds) const;

 private:
  Place place_;
  std::shared_ptr<Transport> transport_;
};

}  // namespace biritz
