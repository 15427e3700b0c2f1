#include "engine/machine/parallel.h"

#include <omp.h>
#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <exception>
#include <memory>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "engine/device.h"

// OpenMP's parallel regions would not do: each ends only when every thread has come by, and on a
// busy machine that takes a time slice of the scheduler for a job of microseconds.

namespace biritz {
namespace {

using ThreadJob = std::function<void(std::size_t, int)>;

/// Waking a thread takes up to a tenth of this, so a wait that ends sooner does not sleep.
constexpr double kSecondsAwake = 1e-3;
constexpr std::size_t kCacheLine = 64;

constexpr double kSecondsBetweenPolls = 0.05;

class JobList;

thread_local bool is_in_job = false;
thread_local PollScope* poll_scope = nullptr;
/// The outermost of the lists whose jobs this thread is in.
thread_local JobList* own_jobs = nullptr;

/// The jobs of one call. Thread i begins with job i, so that from call to call that job finds its
/// data in the same cache. The later jobs go to whoever is free.
class JobList {
 public:
  JobList(std::size_t count, int threads, const ThreadJob& job)
      : job_(&job), count_(count), threads_(threads), next_(threads) {}

  [[nodiscard]] int threads() const { return threads_; }

  void run(std::size_t index, int thread) {
    JobList* const outer = std::exchange(own_jobs, own_jobs != nullptr ? own_jobs : this);
    try {
      stop_point();
      (*job_)(index, thread);
    } catch (...) {
      if (own_jobs->is_stopped_) next_ = count_;
      const std::scoped_lock lock(mutex_);
      if (!failure_ || index < failed_index_) {
        failure_ = std::current_exception();
        failed_index_ = index;
      }
    }
    own_jobs = outer;
  }

  /// For the calling thread, with what its poll has thrown.
  void stop(std::exception_ptr cause) {
    cause_of_stop_ = std::move(cause);
    is_stopped_ = true;
  }

  void throw_if_stopped() const {
    if (is_stopped_) std::rethrow_exception(cause_of_stop_);
  }

  void run_first_and_later(int thread) {
    run(thread, thread);
    for (std::size_t index = next_++; index < count_; index = next_++) run(index, thread);
  }

  void throw_failure() const {
    throw_if_stopped();
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  const ThreadJob* job_;
  std::size_t count_;
  int threads_;
  std::atomic<std::size_t> next_;
  std::mutex mutex_;
  std::exception_ptr failure_;
  std::size_t failed_index_ = 0;
  std::atomic<bool> is_stopped_ = false;
  std::exception_ptr cause_of_stop_;
};

/// What a helping thread is doing. It and the calling thread wait for each other here.
class alignas(kCacheLine) Seat {
 public:
  enum class State : unsigned char { idle, invited, working, dismissed };

  void set(State state) {
    state_ = state;
    if (sleepers_ == 0) return;
    const std::scoped_lock lock(mutex_);
    changed_.notify_all();
  }

  /// Only one of those who try gets the invitation, and with it the seat's first job.
  bool take_invitation(State next) {
    State expected = State::invited;
    return state_ == expected && state_.compare_exchange_strong(expected, next);
  }

  /// False if dismissed. Until then the helper gives way to anything else that wants its core.
  bool await_invitation() {
    do {
      wait_while(State::idle, std::this_thread::yield);
      if (state_ == State::dismissed) return false;
    } while (!take_invitation(State::working));
    return true;
  }

  /// The caller does not give way, as it would then lose a whole time slice.
  void await_end_of_work() {
    wait_while(State::working, [] {});
  }

 private:
  void wait_while(State unwanted, void (*between_looks)()) {
    if (state_ != unwanted) return;
    for (const Stopwatch waited; waited.seconds() < kSecondsAwake; between_looks()) {
      if (state_ != unwanted) return;
    }
    std::unique_lock lock(mutex_);
    ++sleepers_;
    changed_.wait(lock, [&] { return state_ != unwanted; });
    --sleepers_;
  }

  std::atomic<State> state_ = State::idle;
  std::atomic<int> sleepers_ = 0;
  std::mutex mutex_;
  std::condition_variable changed_;
};

/// Under OMP_PROC_BIND, OpenMP binds the main thread to one place, and new threads inherit that.
void bind_to_place(int thread) {
  const int places = omp_get_num_places();
  if (places == 0) return;
  std::vector<int> cores(omp_get_place_num_procs(thread % places));
  omp_get_place_proc_ids(thread % places, cores.data());
  cpu_set_t allowed{};
  for (const int core : cores) CPU_SET(core, &allowed);
  sched_setaffinity(0, sizeof allowed, &allowed);
}

/// The helpers of one calling thread, which is thread 0.
class Team {
 public:
  Team() = default;
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;
  ~Team() {
    for (const auto& seat : seats_) seat->set(Seat::State::dismissed);
  }

  void run(JobList& jobs) {
    while (std::ssize(helpers_) + 1 < jobs.threads()) add_helper();
    jobs_ = &jobs;
    for (int thread = 1; thread < jobs.threads(); ++thread) seat(thread).set(Seat::State::invited);
    is_in_job = true;
    work(0);
    is_in_job = false;
    for (int thread = 1; thread < jobs.threads(); ++thread) seat(thread).await_end_of_work();
  }

 private:
  Seat& seat(int thread) { return *seats_[thread - 1]; }

  void add_helper() {
    const int thread = static_cast<int>(helpers_.size()) + 1;
    if (std::ssize(seats_) < thread) seats_.push_back(std::make_unique<Seat>());
    helpers_.emplace_back([this, thread, &own = seat(thread)] {
      bind_to_place(thread);
      omp_set_num_threads(1);
      is_in_job = true;
      while (own.await_invitation()) {
        work(thread);
        own.set(Seat::State::idle);
      }
    });
  }

  void work(int thread) {
    jobs_->run_first_and_later(thread);
    for (int other = 1; other < jobs_->threads(); ++other) {
      if (seat(other).take_invitation(Seat::State::idle)) jobs_->run(other, thread);
    }
  }

  JobList* jobs_ = nullptr;
  std::vector<std::unique_ptr<Seat>> seats_;
  std::vector<std::jthread> helpers_;
};

Team& own_team() {
  thread_local std::unique_ptr<Team> team;
  // A forked child has none of the helpers, and would wait for them when it ends.
  [[maybe_unused]] static const int registered = pthread_atfork(
      [] {
        if (!is_in_job) team.reset();
      },
      nullptr, nullptr);
  if (!team) team = std::make_unique<Team>();
  return *team;
}

}  // namespace

PollScope::PollScope(std::function<void()> poll)
    : poll_(std::move(poll)), outer_(std::exchange(poll_scope, this)) {}

PollScope::~PollScope() { poll_scope = outer_; }

void stop_point() {
  if (own_jobs != nullptr) own_jobs->throw_if_stopped();
  PollScope* const scope = poll_scope;
  if (scope == nullptr || !scope->poll_ || scope->since_poll_.seconds() < kSecondsBetweenPolls)
    return;
  scope->since_poll_ = {};
  try {
    const PollScope not_within_itself(nullptr);
    scope->poll_();
  } catch (...) {
    if (own_jobs != nullptr) own_jobs->stop(std::current_exception());
    throw;
  }
}

void run_in_parallel(std::size_t count, int threads, const ThreadJob& job) {
  if (count == 0) return;
  const std::size_t allowed = is_in_job ? 1 : resolve_threads(threads);
  JobList jobs(count, static_cast<int>(std::min(count, allowed)), job);
  const ThreadScope inside_jobs(1);
  if (jobs.threads() == 1) {
    jobs.run_first_and_later(0);
  } else {
    own_team().run(jobs);
  }
  jobs.throw_failure();
}

void run_in_parallel(std::size_t count, int threads, const std::function<void(std::size_t)>& job) {
  run_in_parallel(count, threads, [&](std::size_t index, int /*thread*/) { job(index); });
}

void run_in_blocks(std::size_t count, std::size_t size, int threads,
                   const std::function<void(std::size_t, std::size_t)>& job) {
  run_in_parallel((count + size - 1) / size, threads, [&](std::size_t block, int /*thread*/) {
    job(block * size, std::min(size, count - block * size));
  });
}

}  // namespace biritz
