// lanecheck: --target gfx1201:wave64 --strategy native --block 64 --opt 2 --isel global
// lanecheck-input: in[2]@1=126469465402198809431188326326096383945
// lanecheck-found: wrong-code
func.func @f0(%in: vector<3xi128>) -> i112 {
  %t = arith.trunci %in : vector<3xi128> to vector<3xi112>
  %r = vector.reduction <minsi>, %t : vector<3xi112> into i112
  return %r : i112
}
