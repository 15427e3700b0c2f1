#pragma once

namespace biritz {

/// Sets the threads of OpenBLAS's pthread build while it lives. The OpenMP build needs none of
/// this.
///
/// That build has one count for the whole process. So the innermost limit of each thread counts,
/// the least of those holds, and the count is put back when the last has gone.
class BlasThreads {
 public:
  explicit BlasThreads(int threads);
  BlasThreads(const BlasThreads&) = delete;
  BlasThreads& operator=(const BlasThreads&) = delete;
  ~BlasThreads();

 private:
  int outer_ = 0;  ///< This thread's limit before, or 0.
};

}  // namespace biritz
