#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstring>
#include <random>
#include <sstream>

#include "engine/error.h"
#include "solvers/storage/files.h"
#include "solvers/storage/safetensors.h"

namespace biritz {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

Archive decode(const std::string& bytes) {
  std::istringstream stream(bytes);
  return decode_safetensors(stream);
}

std::string encode(const Archive& archive) {
  return encode_safetensors(archive.tensors, archive.metadata);
}

std::string_view bytes_of(const Tensor& tensor) {
  return {static_cast<const char*>(tensor.data()), tensor.bytes()};
}

/// Any bit pattern, NaN included, in scalars, empty tensors and tensors of up to three axes.
Archive random_archive(std::mt19937& random) {
  const std::vector<std::string> texts{"", "a \"quote\"\n\\", "Δ²u", std::string(1, '\0'), "{}"};
  Archive archive;
  for (auto i = random() % 5; i > 0; --i) {
    Tensor::Shape shape(random() % 4);
    for (std::size_t& extent : shape) extent = random() % 5;
    Tensor tensor(shape, random() % 2 == 0 ? DataType::fp32 : DataType::fp64);
    std::generate_n(static_cast<unsigned char*>(tensor.data()), tensor.bytes(), std::ref(random));
    archive.tensors[texts[random() % texts.size()]] = std::move(tensor);
  }
  for (auto i = random() % 4; i > 0; --i) {
    archive.metadata[texts[random() % texts.size()]] = texts[random() % texts.size()];
  }
  return archive;
}

std::string with_header(const std::string& header, std::size_t data_bytes) {
  std::string file(8, '\0');
  const std::uint64_t length = header.size();
  std::memcpy(file.data(), &length, sizeof length);
  return file + header + std::string(data_bytes, '\0');
}

TEST(Safetensors, RandomArchivesComeBackBitForBit) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 300; ++trial) {
    const Archive original = random_archive(random);
    const Archive copy = decode(encode(original));
    EXPECT_EQ(copy.metadata, original.metadata);
    ASSERT_EQ(copy.tensors.size(), original.tensors.size());
    for (const auto& [name, tensor] : original.tensors) {
      EXPECT_EQ(copy.tensors.at(name).shape(), tensor.shape());
      EXPECT_EQ(copy.tensors.at(name).type(), tensor.type());
      EXPECT_EQ(bytes_of(copy.tensors.at(name)), bytes_of(tensor));
    }
  }
}

TEST(Safetensors, EveryTruncationIsNamedAsOne) {
  Archive archive;
  archive.tensors["weights"] = Tensor({3, 2}, DataType::fp64);
  const std::string file = encode(archive);
  for (std::size_t size = 0; size < file.size(); ++size) {
    EXPECT_THAT([&] { decode(file.substr(0, size)); },
                ThrowsMessage<InputError>(HasSubstr("truncated")))
        << size;
  }
}

TEST(Safetensors, RefusesHeadersThatDoNotFitTheData) {
  const auto tensor = [](const std::string& type, const std::string& shape, const std::string& at) {
    return R"({"a":{"dtype":")" + type + R"(","shape":)" + shape + R"(,"data_offsets":)" + at +
           "}}";
  };
  ASSERT_EQ(decode(with_header(tensor("F32", "[2]", "[0,8]"), 8)).tensors.at("a").size(), 2);
  const std::vector<std::pair<std::string, std::string>> cases{
      {tensor("I32", "[2]", "[0,8]"), "type I32"},
      {tensor("F32", "[3]", "[0,8]"), "does not fit"},
      {tensor("F32", "[-2]", "[0,8]"), "bad size"},
      {tensor("F32", "[4611686018427387906]", "[0,8]"), "does not fit"},  // Wraps round to 8 bytes.
      {tensor("F32", "[1000000000000]", "[0,4000000000000]"), "truncated"},
      {tensor("F32", "[1]", "[4,8]"), "misplaced"},
      {tensor("F32", "[1]", "[0,4]"), "past its last tensor"},
      {R"({"__metadata__":{"a":1}})", "damaged"},
      {R"({"a":)" + std::string(100'000, '['), "nests too deeply"},
      {"[]", "not a safetensors file"},
  };
  for (const auto& [header, cause] : cases) {
    const std::string file = with_header(header, 8);
    EXPECT_THAT([&] { decode(file); }, ThrowsMessage<InputError>(HasSubstr(cause)));
  }
}

TEST(AtomicFile, ReplacesTheFileOnlyOnCommit) {
  const auto folder =
      std::filesystem::path(testing::TempDir()) / ("atomic" + std::to_string(getpid()));
  std::filesystem::create_directories(folder);
  const auto path = folder / "file";
  const auto contents = [&] { return (std::ostringstream() << open_input(path).rdbuf()).str(); };
  write_file(path, "old");
  {
    AtomicFile abandoned(path);
    abandoned.append("half");
    EXPECT_EQ(contents(), "old");
  }
  EXPECT_EQ(contents(), "old");
  EXPECT_EQ(std::ranges::distance(std::filesystem::directory_iterator(folder)), 1);
  write_file(path, "new", Durability::power_cut);
  EXPECT_EQ(contents(), "new");
  std::filesystem::remove_all(folder);
}

}  // namespace
}  // namespace biritz
