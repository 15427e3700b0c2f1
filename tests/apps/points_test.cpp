#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <sstream>

#include "apps/points/point_reader.h"
#include "engine/error.h"

namespace biritz::app {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

std::vector<double> read_all(const std::string& text, int dimension = 2) {
  std::istringstream input(text);
  PointReader reader(input, "points.csv", dimension);
  std::vector<double> all;
  for (auto some = reader.read(7); !some.empty(); some = reader.read(7)) {
    all.insert(all.end(), some.begin(), some.end());
  }
  return all;
}

TEST(PointReader, ReadsEveryFormLikeTheCleanOne) {
  for (const char* text : {
           "x,y\n0.5,-0.25\n1,2e-3\n",
           "0.5,-0.25\n1,2e-3",
           "\ufeffx,y\r\n0.5,-0.25\r\n1,2e-3\r\n",
           "\ufeff0.5,-0.25\r1,2e-3\r",
           "X;Y\n0,5;-0,25\n1;0,002\n",
           "0,5;-0,25\n1;2,0E-03\n",
           "0.5\t-0.25\n1\t.002\n",
           "x\ty\n0,5\t-0,25\n1\t0,002\n",
           "# x y\n  0.5  -0.25\n +1.0  0.002 \n",
           "\"x\",\"y\"\n\"0,5\",\"-0,25\"\n\"1\",\"0,002\"\n",
           "name, Y (m), X [m],note\nA,\u22120.25,0.5,\"two\nlines, \"\"quoted\"\"\"\nB,0.002,1\n",
           "id,x,y\n,[mm],[mm]\n#1,0.5,-0.25\n#2,1,0.002\n",
           ",,0.5,-0.25\n,,1,0.002\n",
           "x2,x1\n-0.25,0.5\n0.002,1\n",
           ",x,y\n0,0.5,-0.25\n1,1,0.002\n",
           "Sensors in x and y\nDate,2024\n\nx,y,\n,,\n0.5,-0.25,\n\n# moved\n1,0.002,\n,,\n",
           "sep=;\nx;y\n0.5;-0.25\nx;y\n1;0.002\n",
           "Plate 7 sensors\neast,north\n0.5,-0.25\n1,0.002\n",
       }) {
    EXPECT_THAT(read_all(text), ElementsAre(0.5, -0.25, 1, 0.002)) << text;
  }
}

TEST(PointReader, ReadsDecimalCommasInOneNamedColumn) {
  EXPECT_THAT(read_all("x\n0,5\n1\n", 1), ElementsAre(0.5, 1));
}

TEST(PointReader, NamesTheLineAndTheCause) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "no row of numbers"},
      {"x,y\n0.5,abc\n", "line 2: y is \"abc\""},
      {"0.5,abc\n1,2\n", "line 1: y is \"abc\""},
      {"x,y\n1,2\n\n0.5\n", "line 4: y is missing"},
      {"x,y\nnan,1\n", "line 2: x is \"nan\""},
      {"1,0.5,0.25\n", "line 1: the row has 3 value"},
      {"x,y\n0,5,0,25\n", "Decimal commas need semicolons"},
      {"y,t\n1,2\n", "no column named x"},
      {"x,y\n#N/A,1\n", "line 2: x is \"#N/A\""},
      {"x,y,X\n1,2,3\n", "columns 1 and 3"},
      {"x\ty\n1,250\t3\n", "decimals or thousands"},
      {"x;y\n1.250;0,5\n", "decimal mark"},
      {"x,y,note\n1,2,\"open\n3,4,\n", "never closed"},
      {std::string("\377\376x\0,\0y\0", 8), "not UTF-8"},
      {std::string(3'000'000, '1'), "limit of 1 MB"},
  };
  for (const auto& test : cases) {
    EXPECT_THAT([&] { read_all(test.first); }, ThrowsMessage<InputError>(HasSubstr(test.second)));
  }
}

TEST(PointReader, CountsLinesAcrossItsBuffers) {
  std::string text = "x,y\r\n";
  for (int i = 0; i < 20'000; ++i) text += std::to_string(i) + ",1\r\n";
  const std::vector<double> points = read_all(text);
  ASSERT_EQ(points.size(), 40'000);
  for (int i = 0; i < 20'000; ++i) ASSERT_EQ(points[2 * i], i);
  EXPECT_THAT([&] { read_all(text + "end,1"); },
              ThrowsMessage<InputError>(HasSubstr("line 20002")));
}

}  // namespace
}  // namespace biritz::app
