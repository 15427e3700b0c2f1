#pragma once

namespace biritz {

// The terms of a loss draw from the random series 0, 1, …. These stay clear of them.
constexpr unsigned kWeightSeries = 0xFFFF;
constexpr unsigned kOneOffSampleSeries = 0xFFFE;
constexpr unsigned kCandidateSeries = 0xFFFD;
constexpr unsigned kSelectionSeries = 0xFFFC;

}  // namespace biritz
