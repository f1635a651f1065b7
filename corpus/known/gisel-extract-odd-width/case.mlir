// lanecheck: --target gfx1201:wave64 --strategy native --block 64 --opt 2 --isel global
// lanecheck-found: crash
func.func @f0(%in: vector<2xi128>) -> i112 {
  %t = arith.trunci %in : vector<2xi128> to vector<2xi112>
  %r = vector.reduction <add>, %t : vector<2xi112> into i112
  return %r : i112
}
