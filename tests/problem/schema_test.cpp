#include <gmock/gmock.h>

#include <fstream>
#include <map>
#include <nlohmann/json.hpp>
#include <set>
#include <sstream>

#include "solvers/problem/reader.h"
#include "tests/problem/support.h"

namespace biritz {
namespace {

using nlohmann::json;
using Names = std::set<std::string>;
using Settings = std::vector<std::string>;

const json& schema() {
  static const json kSchema =
      json::parse(std::ifstream(BIRITZ_SOURCE_DIR "/schema/problem.schema.json"));
  return kSchema;
}

const json& definition(std::string_view name) { return schema().at("definitions").at(name); }

std::string refusal_with(Settings settings, const std::string& last) {
  settings.push_back(last);
  return refusal([&] {
    read_problem(R"({"domain": {"type": "box", "min": [0, 0], "max": [1, 1]},
                     "equation": {"type": "plate", "rigidity": 1},
                     "boundary": [{"type": "clamped"}]})",
                 "p.json", settings);
  });
}

/// The reader lists all that is valid in a place when it meets something unknown there.
Names valid_names(const Settings& settings, const std::string& unknown) {
  const std::string message = refusal_with(settings, unknown);
  std::istringstream list(message.substr(message.rfind(": ") + 2));
  Names names;
  for (std::string word; list >> word;) {
    if (word != "and") names.insert(word.substr(0, word.find(',')));
  }
  return names;
}

Names keys_of(const json& object) {
  Names keys;
  for (const auto& entry : object.at("properties").items()) keys.insert(entry.key());
  return keys;
}

/// The value of "type" in each alternative.
Names types_of(const json& choice) {
  Names types;
  for (const json& alternative : choice.at("oneOf")) {
    const json::json_pointer target(alternative.at("$ref").get<std::string>().substr(1));
    types.insert(schema().at(target).at("properties").at("type").at("const").get<std::string>());
  }
  return types;
}

TEST(Schema, HasTheReadersKeys) {
  EXPECT_EQ(keys_of(schema()), valid_names({}, "zz=1"));
  EXPECT_EQ(keys_of(definition("analysis")),
            valid_names({"analysis.type=buckling"}, "analysis.zz=1"));
  const Settings typed = {"equation=lap(u) = 1", R"(boundary=[{"condition": "u = 0"}])"};
  EXPECT_EQ(keys_of(definition("condition")), valid_names(typed, "boundary[0].zz=1"));
  EXPECT_EQ(keys_of(definition("constraint")), valid_names(typed, "constraints[0].zz=1"));
  EXPECT_EQ(keys_of(definition("parameter")), valid_names(typed, "parameters.a.zz=1"));
  EXPECT_EQ(keys_of(definition("data")), valid_names(typed, R"(data={"file": "a", "zz": 1})"));
  const std::vector<std::pair<std::string, std::string>> places = {
      {"solver", "solver"},
      {"widths_by_method", "solver.widths"},
      {"scale_by_method", "solver.fourier_scale"},
      {"point_load", "equation.point_loads[0]"},
      {"line_load", "equation.line_loads[0]"},
      {"load_case", "equation.cases.dead"},
      {"cut", "equation.cuts[0]"},
      {"support", "equation.supports[0]"},
      {"patch_load", "equation.patch_loads[0]"}};
  for (const auto& [name, path] : places) {
    EXPECT_EQ(keys_of(definition(name)), valid_names({}, path + ".zz=1"));
  }
}

TEST(Schema, HasTheReadersShapes) {
  const Names shapes = valid_names({}, "domain.type=zz");
  EXPECT_EQ(types_of(definition("shape")), shapes);
  for (const std::string& shape : shapes) {
    Names keys = valid_names({"domain={}", "domain.type=" + shape}, "domain.zz=1");
    keys.merge(valid_names({"domain.holes[0].type=" + shape}, "domain.holes[0].zz=1"));
    EXPECT_EQ(keys_of(definition(shape)), keys);
  }
}

TEST(Schema, HasTheReadersEquationsAndConditions) {
  const Names equations = valid_names({}, "equation.type=zz");
  EXPECT_EQ(types_of(definition("built_in_equation")), equations);
  std::map<std::string, Names> keys_of_condition;
  for (const std::string& equation : equations) {
    Settings settings = {"equation.type=" + equation};
    if (equation != "plate") settings.emplace_back("equation.rigidity=null");
    if (equation == "polyharmonic")
      settings.push_back("equation.order=" + std::to_string(kMaxOrder));
    EXPECT_EQ(keys_of(definition(equation)), valid_names(settings, "equation.zz=1"));
    for (const std::string& condition : valid_names(settings, "boundary[0].type=zz")) {
      settings.push_back("boundary[0].type=" + condition);
      keys_of_condition[condition].merge(valid_names(settings, "boundary[0].zz=1"));
    }
  }
  Names conditions;
  for (const auto& [condition, keys] : keys_of_condition) {
    conditions.insert(condition);
    EXPECT_EQ(keys_of(definition(condition)), keys);
  }
  EXPECT_EQ(types_of(definition("built_in_condition")), conditions);
}

/// The reader's verdict at each of the property's bounds, and past it.
void expect_bounds(const std::string& path, const json& property) {
  const auto is_in_range = [&](double value) {
    return refusal_with({}, path + '=' + json(value).dump()).find("out of range") ==
           std::string::npos;
  };
  if (property.contains("minimum")) {
    EXPECT_TRUE(is_in_range(property["minimum"]));
    EXPECT_FALSE(is_in_range(property["minimum"].get<double>() - 0.01));
  }
  if (property.contains("maximum")) {
    EXPECT_TRUE(is_in_range(property["maximum"]));
    EXPECT_FALSE(is_in_range(property["maximum"].get<double>() + 0.01));
  }
  if (property.contains("exclusiveMinimum")) {
    EXPECT_FALSE(is_in_range(property["exclusiveMinimum"]));
    EXPECT_TRUE(is_in_range(property["exclusiveMinimum"].get<double>() + 0.01));
  }
  if (property.contains("exclusiveMaximum")) {
    EXPECT_FALSE(is_in_range(property["exclusiveMaximum"]));
    EXPECT_TRUE(is_in_range(property["exclusiveMaximum"].get<double>() - 0.01));
  }
}

TEST(Schema, HasTheReadersRangesAndChoices) {
  for (const auto& [name, section] :
       {std::pair("solver", "solver."), std::pair("plate", "equation.")}) {
    for (const auto& entry : definition(name).at("properties").items()) {
      const std::string path = section + entry.key();
      const json& property = entry.value();
      SCOPED_TRACE(path);
      expect_bounds(path, property);
      if (property.contains("items")) expect_bounds(path + "[0]", property["items"]);
      if (property.contains("enum")) {
        EXPECT_EQ(property["enum"].get<Names>(), valid_names({}, path + "=zz"));
      }
    }
  }
  expect_bounds("solver.widths[0]", definition("widths").at("items"));
}

}  // namespace
}  // namespace biritz
