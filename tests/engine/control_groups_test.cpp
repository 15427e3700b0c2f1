#include "engine/machine/control_groups.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <cmath>
#include <fstream>

namespace biritz {
namespace {

/// The files that Linux would show, below a folder of the test's own.
class ControlGroups : public ::testing::Test {
 protected:
  ControlGroups() { std::filesystem::create_directories(root_); }
  ~ControlGroups() override { std::filesystem::remove_all(root_); }

  void write(const std::string& file, const std::string& text) const {
    std::filesystem::create_directories((root_ / file).parent_path());
    std::ofstream(root_ / file) << text << '\n';
  }

  [[nodiscard]] double limit() const { return control_group_memory(root_); }
  [[nodiscard]] double cores() const { return control_group_cores(root_); }

 private:
  std::filesystem::path root_ = ::testing::TempDir() + "groups-" + std::to_string(getpid());
};

TEST_F(ControlGroups, OfVersion2LimitAllBelowThem) {
  EXPECT_EQ(limit(), INFINITY);
  write("proc/self/cgroup", "0::/slurm/job_7/step_0");
  write("proc/self/mountinfo",
        "25 1 8:1 / / rw - ext4 /dev/sda1 rw\n"
        "35 25 0:30 / /sys/fs/cgroup rw shared:9 - cgroup2 cgroup2 rw,nsdelegate");
  write("sys/fs/cgroup/slurm/job_7/step_0/memory.max", "max");
  write("sys/fs/cgroup/slurm/job_8/memory.max", "1000");
  EXPECT_EQ(limit(), INFINITY);
  write("sys/fs/cgroup/slurm/job_7/memory.max", "8000000000");
  EXPECT_EQ(limit(), 8e9);
  write("sys/fs/cgroup/memory.max", "6000000000");
  EXPECT_EQ(limit(), 6e9);
}

TEST_F(ControlGroups, OfVersion1AreFoundInAContainerThatSeesOnlyItsOwn) {
  write("proc/self/cgroup", "5:cpu,cpuacct:/other\n4:blkio,memory:/docker/ab12\n0::/");
  write("proc/self/mountinfo",
        "39 36 0:36 /docker/cd34 /neighbour rw - cgroup cgroup rw,blkio,memory\n"
        "40 36 0:36 /docker/ab12 /sys/fs/cgroup/memory ro - cgroup cgroup rw,blkio,memory");
  write("neighbour/memory.limit_in_bytes", "1000");
  write("sys/fs/cgroup/memory/memory.limit_in_bytes", "2000000000");
  EXPECT_EQ(limit(), 2e9);
}

TEST_F(ControlGroups, OfVersion2LimitTheCoresByTheirQuota) {
  write("proc/self/cgroup", "0::/pod/app");
  write("proc/self/mountinfo", "35 25 0:30 / /sys/fs/cgroup rw - cgroup2 cgroup2 rw");
  write("sys/fs/cgroup/pod/app/cpu.max", "max 100000");
  EXPECT_EQ(cores(), INFINITY);
  write("sys/fs/cgroup/pod/cpu.max", "125000 50000");
  EXPECT_EQ(cores(), 2.5);
}

TEST_F(ControlGroups, OfVersion1LimitTheCoresByTheirQuota) {
  write("proc/self/cgroup", "6:cpuset:/other\n5:cpu,cpuacct:/job");
  write("proc/self/mountinfo", "40 36 0:36 / /sys/fs/cgroup/cpu ro - cgroup cgroup rw,cpu,cpuacct");
  write("sys/fs/cgroup/cpu/job/cpu.cfs_period_us", "100000");
  write("sys/fs/cgroup/cpu/job/cpu.cfs_quota_us", "-1");
  EXPECT_EQ(cores(), INFINITY);
  write("sys/fs/cgroup/cpu/job/cpu.cfs_quota_us", "50000");
  EXPECT_EQ(cores(), 0.5);
}

}  // namespace
}  // namespace biritz
