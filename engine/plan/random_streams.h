#pragma once

namespace biritz {

// The terms of a loss draw from the random streams 0, 1, …. These stay clear of them.
constexpr unsigned kWeightStream = 0xFFFF;
constexpr unsigned kOneOffSampleStream = 0xFFFE;

}  // namespace biritz
