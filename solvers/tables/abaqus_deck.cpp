#include "solvers/tables/abaqus_deck.h"

#include <set>

#include "solvers/formula/spelling.h"

namespace biritz {
namespace {

std::string keyword_of(std::string_view line) { return folded(line.substr(0, line.find(','))); }

}  // namespace

bool AbaqusDeck::begins_nodes(std::string_view line) { return keyword_of(line) == "*node"; }

bool AbaqusDeck::is_node(const Line& line) {
  static const std::set<std::string> kNodeMakers{"*ngen", "*nfill", "*ncopy", "*nmap", "*system"};
  if (line.text.starts_with("**")) return false;
  const bool is_keyword = line.text.starts_with('*');
  if (is_keyword && keyword_of(line.text) == "*include") {
    // The file's lines stand in for this one, so the keyword above still holds.
    if (keyword_ == "*node") {
      refuse_line(line.number,
                  "the file of this *Include may hold more nodes, and is not read. Put its nodes "
                  "in place of this line");
    }
    includes_a_file_ = true;
    return false;
  }
  if (is_keyword) keyword_ = keyword_of(line.text);
  if (!is_keyword && keyword_ == "*node") return true;

  const std::string options = is_keyword && keyword_ == "*node" ? folded(line.text) : "";
  const auto has = [&](const char* option) { return options.find(option) != std::string::npos; };
  // A *System with no data returns to the global axes.
  if (has("input=") || has("system=c") || has("system=s") ||
      (!is_keyword && kNodeMakers.contains(keyword_))) {
    refuse_line(line.number,
                "Abaqus would work out nodes from this line. Only rows of x, y and z below *Node "
                "are read, so save the nodes as such");
  }
  places_a_part_ |= !is_keyword && keyword_ == "*instance";
  return false;
}

}  // namespace biritz
