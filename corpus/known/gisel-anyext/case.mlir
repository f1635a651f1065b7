// lanecheck: --target gfx90a --strategy native --block 64 --opt 2 --isel global
// lanecheck-found: crash
func.func @f0(%in: vector<1xi128>, %mask: vector<1xi1>) -> i90 {
  %t = arith.trunci %in : vector<1xi128> to vector<1xi90>
  %r = vector.mask %mask { vector.reduction <add>, %t : vector<1xi90> into i90 } : vector<1xi1> -> i90
  return %r : i90
}
