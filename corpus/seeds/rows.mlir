func.func @row_maxima(%v: vector<6xf32>, %start: vector<2xf32>) -> vector<2xf32> {
  %m = vector.shape_cast %v : vector<6xf32> to vector<2x3xf32>
  %r = vector.multi_reduction <maximumf>, %m, %start [1] : vector<2x3xf32> to vector<2xf32>
  return %r : vector<2xf32>
}
