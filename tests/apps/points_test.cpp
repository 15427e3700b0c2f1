#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <sstream>

#include "engine/error.h"
#include "solvers/tables/point_reader.h"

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
           "Plate 7 sensors\nnorth,east\n-0.25,0.5\n0.002,1\n",
           "y_mm,x_mm\n-0.25,0.5\n0.002,1\n",
           "x,y,x^2\n0.5,-0.25,0.25\n1,0.002,1\n",
           "# sensors, second floor\n0.5,-0.25\n1,0.002\n",
           "PosY;PosX\n-0,25;0,5\n0,002;1\n",
           "x_mm,y_mm,x,y\n500,-250,0.5,-0.25\n1000,2,1,0.002\n",
           "y (m) x (m)\n-0,25 0,5\n0,002 1\n",
           "# y x\n-0.25,0.5\n0.002,1\n",
           "# x, y in metres\n# y,x\n-0.25 0.5\n0.002 1\n",
           "| y | x |\n|---|---|\n| -0.25 | 0.5 |\n| 0.002 | 1 |\n",
           "name,x,y\n\"# 1\",0.5,-0.25\n# the second row\n#2,1,0.002\n",
           "X [N],Y [N],x (mm),y (mm)\n10,20,0.5,-0.25\n30,40,1,0.002\n",
           "Y (N),X (E)\n-0.25,0.5\n0.002,1\n",
           "name,x,y\n% 5,0.5,-0.25\n% 6,1,0.002\n",
           "% title\nname,x,y\na,0.5,-0.25\n% 6,1,0.002\n% end\n",
           "x,y\n% from the drawing\n0.5,-0.25\n1,0.002\n",
           "# inner radius\n0.5 -0.25\n1 0.002\n",
           "# a long plate\n# columns: x y\n0.5 -0.25\n1 0.002\n",
           "# x_c y_c\n0.5 -0.25\n1 0.002\n",
           "2024-05-01\nSensors\n0.5,-0.25\n1,0.002\n",
       }) {
    EXPECT_THAT(read_all(text), ElementsAre(0.5, -0.25, 1, 0.002)) << text;
  }
}

TEST(PointReader, ReadsTheExportsOfOtherPrograms) {
  const std::map<std::string, std::string> exports{
      {"pandas", ",0,1\n0,0.5,-0.25\n1,1.0,0.002\n"},
      {"ParaView", "\"u\",\"Points:0\",\"Points:1\",\"Points:2\"\n7,0.5,-0.25,0\n8,1,0.002,0\n"},
      {"ParaView's spreadsheet",
       "Point ID,Points_0,Points_1,Points_2,Points_Magnitude\n0,0.5,-0.25,0,0.6\n1,1,0.002,0,1\n"},
      {"COMSOL text",
       "% Model:     a.mph\n% Date:      May 1 2024, 09:30\n% Dimension: 2\n% Nodes:     2\n"
       "% Description: Displacement field, Z component\n% Length unit: m\n"
       "% X      Y      w (m) @ a=1, b=2 w (m) @ a=2, b=2\n0.5   -0.25   7   8\n1   0.002   NaN   "
       "9\n"},
      {"COMSOL CSV",
       "% Model,a.mph\n% Dimension,2\n% Nodes,2\n% x,y,u (1)\n0.5,-0.25,7\n1,0.002,8\n"},
      {"COMSOL by sections",
       "% Dimension: 2\n% Coordinates\n0.5 -0.25\n1 0.002\n% Elements (segments)\n1 2\n% "
       "Data\n7\n"},
      {"Abaqus input",
       "*Heading\n plate, 2\n** Job name: a\n*Part, name=P\n*Node\n  1,  0.5, -0.25\n** one more\n"
       "*Element, type=S4R\n1, 1, 2, 3, 4\n*NODE, NSET=B\n  2,  1.,  0.002, 0.\n*Node "
       "Output\nU,\n"},
      {"Abaqus report",
       "Field Output Report, written Wed May 01 09:30:00 2024\n   Axes: Increment  1: Step Time = "
       "1.000\n"
       "      Node Label     COORD.COOR1     COORD.COOR2\n                  @Loc 1      @Loc 1\n"
       "-----------------------------\n   1   500.E-03   -250.E-03\n   2   1.   2.E-03\n\n"
       "  Minimum   500.E-03   -250.E-03\n     At Node  1   1\n  Total  1.5  -248.E-03\n"},
      {"Abaqus CSV", "Node Label,   COORD-COOR1,   COORD-COOR2\n1, 0.5, -0.25\n2, 1, 0.002\n"},
      {"Ansys Mechanical",
       "Node Number\tX Location (m)\tY Location (m)\tZ Location (m)\tStress (Pa)\r\n"
       "1\t0,5\t-0,25\t0,\t7\r\n2\t1,\t2,e-003\t0,\t8\r\n"},
      {"Ansys NLIST",
       " LIST ALL SELECTED NODES.   DSYS=      0\n\n  NODE   X   Y   Z\n  1  0.5  -0.25  0.0\n\n"
       "  NODE   X   Y   Z\n  2  1.0  0.2E-02  0.0\n"},
      {"Ansys Fluent",
       "nodenumber,  x-coordinate,  y-coordinate\n 1, 5.0E-01,-2.5E-01\n 2, 1, 2E-03\n"},
  };
  for (const auto& [program, text] : exports) {
    SCOPED_TRACE(program);
    EXPECT_THAT(read_all(text), ElementsAre(0.5, -0.25, 1, 0.002));
  }
}

TEST(PointReader, ReadsUtf16InEitherOrderAndAcrossItsBuffers) {
  std::u16string text = u"\ufeffname\ty\tx\r\n";
  // Rows of odd length, so that a buffer ends inside a pair of surrogates.
  for (int i = 0; i < 40'000; ++i) text += u"\U0001F4CDab\t2\t\u22121\r\n";
  for (const int first_shift : {0, 8}) {
    std::string bytes;
    for (const char16_t unit : text) {
      for (const int shift : {first_shift, 8 - first_shift})
        bytes += static_cast<char>(unit >> shift);
    }
    const std::vector<double> points = read_all(bytes);
    ASSERT_EQ(points.size(), 80'000);
    EXPECT_EQ(std::ranges::count(points, -1), 40'000);
    bytes.pop_back();
    EXPECT_THAT([&] { read_all(bytes); }, ThrowsMessage<InputError>(HasSubstr("damaged")));
  }
}

TEST(PointReader, TakesThreeDigitsAsDecimalsWhereTheFileShowsIt) {
  for (const char* text :
       {"1.250,600\n2.5,1\n", "1.250,600\n2.500,1\n", "1.250;600\n2.5;1\n", "1,250\t600\n2,5\t1\n",
        "1.250\t600.000\n2.500\t1.000\n", "1,250;600,000\n2,500;1,000\n"}) {
    EXPECT_THAT(read_all(text), ElementsAre(1.25, 600, 2.5, 1)) << text;
  }
}

TEST(PointReader, TakesZeroAndOneAsAPointWherePandasCannotHaveWrittenIt) {
  EXPECT_THAT(read_all("0,1\n0.5,1\n1,1\n"), ElementsAre(0, 1, 0.5, 1, 1, 1));
  EXPECT_THAT(read_all("1 0\n0.5 1\n1 1\n"), ElementsAre(1, 0, 0.5, 1, 1, 1));
  EXPECT_THAT(read_all(",0,1\n,2,3\n"), ElementsAre(0, 1, 2, 3));
  EXPECT_THAT(read_all("x,y\n0,1\n2,3\n"), ElementsAre(0, 1, 2, 3));
}

TEST(PointReader, ReadsValuesByNameOrAfterTheCoordinates) {
  const auto with_u = [](const std::string& text) {
    std::istringstream input(text);
    return PointReader(input, "points.csv", 2, {"u"}).read(9);
  };
  EXPECT_THAT(with_u("U (mm),y,v,x\n3,2,7,1\n"), ElementsAre(1, 2, 3));
  EXPECT_THAT(with_u("1,2,3\n"), ElementsAre(1, 2, 3));
  EXPECT_THAT([&] { with_u("x,y,v\n1,2,3\n"); }, ThrowsMessage<InputError>(HasSubstr("named u")));
}

TEST(PointReader, WarnsOfWhatItLeavesOut) {
  const auto warnings = [](const std::string& text) {
    std::istringstream input(text);
    PointReader reader(input, "points.csv", 2);
    EXPECT_THAT(reader.read(9), ElementsAre(1, 2));
    return reader.warnings();
  };
  EXPECT_THAT(warnings("x,y,z\n# level 3\n1,2,-0.0e+01\n"), ElementsAre());
  EXPECT_THAT(warnings("x,y,z\n1,2,0.5\n"), ElementsAre(HasSubstr("column 3 was ignored")));
  EXPECT_THAT(warnings("# height width\n1 2\n"),
              ElementsAre(HasSubstr("read in order, x, y first")));
  EXPECT_THAT(warnings("# the second floor\n1 2\n"), ElementsAre());
  EXPECT_THAT(warnings("# 3,4\n1,2\n# 5,6\n"), ElementsAre(HasSubstr("2 row(s)")));
  for (const char* text : {"x,y\n% 3,4\n1,2\n", "% x y\n1 2\n% 3 4\n"}) {
    EXPECT_THAT(warnings(text), ElementsAre(HasSubstr("1 row(s)"))) << text;
  }
  for (const char* text : {"x,y\n-,-\n1,2\n", "x y\n- -\n1 2\n", "id;x;y\na;-;-\nb;1;2\n"}) {
    EXPECT_THAT(warnings(text), ElementsAre(HasSubstr("line 2: "))) << text;
  }
  EXPECT_THAT(warnings("x y\n--- ---\n[-] [-]\n1 2\n"), ElementsAre());
  EXPECT_THAT(warnings("*Node\n7,1,2\n*Material, name=A\n*INCLUDE, input=steel.inp\n"),
              ElementsAre(HasSubstr("*Include")));
  EXPECT_THAT(warnings("*Node\n7,1,2\n*Instance, part=P\n5.,0.,0.\n"),
              ElementsAre(HasSubstr("*Instance")));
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
      {std::string("PK\3\4\0\0", 6), "not text"},
      {"x;y\n1.100;1.500\n600;300\n", "line 2: the point in '1.100' could mark"},
      {"x\ty\n1.125\t600\n", "decimals or thousands"},
      {"x;y\n1,011;584\n", "decimals or thousands"},
      {"x;y\n1,100;20\n", "decimals or thousands"},
      {"x1,y1,x2,y2\n1,2,3,4\n", "\"x1\" and \"y1\" leave open"},
      {"x0,x1,x2\n1,2,3\n", "\"x1\" and \"x0\" leave open"},
      {"x,x2\n1,2\n", "leave open"},
      {"x (mm),y (m)\n1,2\n", "different units"},
      {"lat,lon\n1,2\n", "line 1: \"lat,lon\" leaves open"},
      {"b,a\nmm,mm\n1,2\n", "line 1: \"b,a\" leaves open"},
      {"# the columns are py and px\n1,2\n", "leaves open"},
      {"X [N],Y [N]\n1,2\n", "is no length"},
      {"id,X (m/s),Y (m/s)\n7,1,2\n", "is no length"},
      {"# lat,lon\n1,2\n", "leaves open"},
      {"250mm\n3,4\n", "line 1: the row has 1"},
      {"name,x,y\na,1,2\nb,3,4\nTotal,4,6\n", "line 4: the row \"Total\""},
      {"y x note\n1 2\n", "leaves open"},
      {"0,1\n0.5,0.25\n1.0,2.0\n", "pandas"},
      {",5,6\n1,2,3\n", "line 2: column 1 is empty in the first row"},
      {"250mm,500mm\n3,4\n", "line 1: x is \"250mm\""},
      {"250 mm 500 mm\n3 4\n", "line 1: the row has 4"},
      {"NaN,NaN\n3,4\n", "line 1: x is \"NaN\""},
      {"a,1,2\nname,x,y\nb,3,4\n", "line 1: this row is above the header"},
      {"name,x,y\n# 1,5,2\nb,3,4\n", "line 2: the row could be a comment"},
      {"name,x,y\n\"a,1,1\nb,2,2\n\"c\",3,3\n", "line 2: a quote is not closed until line 4"},
      {"name,x,y\n\",1,1\n\",2,2\n", "would swallow"},
      {"id x y u\n1 2 3 4\n2 3 4\n", "line 3: there are 3 columns"},
      {"# x y\n1 2\n# y x\n3 4\n", "line 3: this header"},
      {"*Node, system=C\n1,2,3\n", "line 1: Abaqus"},
      {"*Node\n1,0,0\n9,8,0\n*Ngen\n1,9,1\n", "line 5: Abaqus"},
      {"*Node\n1,250,500\n*Include, input=more.inp\n", "line 3: the file of this *Include"},
      {" LIST ALL SELECTED NODES.   DSYS=  1\n NODE X Y Z\n 1 500 30 0\n", "line 1: with DSYS=1"},
      {"x_mm,y_mm,X [N],Y [N]\n250,500,10,20\n", "columns 1 and 3"},
      {"X (deformation),Y (deformation),X Location (mm),Y Location (mm)\n0.1,0.2,250,500\n",
       "columns 1 and 3"},
      {"% name,x,y\n% 5,250,500\nb,3,4\n", "line 2: the row could be a comment"},
      {"# r theta\n500 0.3\n", "line 1: \"# r theta\" leaves open"},
      {"# lat lon\n1,2\n", "leaves open"},
      {"% R (mm) phi_deg\n1 2\n", "leaves open"},
      {"# columns: lat, long\n1,2\n", "leaves open"},
      {"0 1\n250 500\n", "pandas"},
      {"1,0\n500,250\n", "pandas"},
      {",1,0\n0,500,250\n", "line 2: column 1 is empty in the first row"},
      {"% Grid\n0 1\n0 1\n% Data\n1 2\n3 4\n", "grid format"},
      {std::string(3'000'000, '1'), "limit of 1 MB"},
  };
  for (const auto& test : cases) {
    EXPECT_THAT([&] { read_all(test.first); }, ThrowsMessage<InputError>(HasSubstr(test.second)))
        << test.first.substr(0, 80);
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
