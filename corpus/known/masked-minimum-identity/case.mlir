// lanecheck: --target sm_89 --strategy native --block 32 --opt 2 --isel dag
// lanecheck-input: in[1]@29=inf mask[1]@29=1
// lanecheck-found: wrong-code
func.func @f0(%in: vector<2xf32>, %mask: vector<2xi1>) -> f32 {
  %r = vector.mask %mask { vector.reduction <minimumf>, %in : vector<2xf32> into f32 } : vector<2xi1> -> f32
  return %r : f32
}
