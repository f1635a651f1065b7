// lanecheck: --target gfx1201 --strategy inner-parallel --block 32 --opt 2 --isel dag
// lanecheck-found: crash
func.func @f0(%in: vector<3xi32>, %start: vector<3xi32>) -> vector<3xi32> {
  %t = arith.trunci %in : vector<3xi32> to vector<3xi24>
  %t1 = vector.shape_cast %t : vector<3xi24> to vector<3x1xi24>
  %t2 = arith.trunci %start : vector<3xi32> to vector<3xi24>
  %r = vector.multi_reduction <add>, %t1, %t2 [1] : vector<3x1xi24> to vector<3xi24>
  %t3 = arith.extui %r : vector<3xi24> to vector<3xi32>
  return %t3 : vector<3xi32>
}
