// lanecheck: --target gfx1201 --strategy native --block 32 --opt 2 --isel global
// lanecheck-found: crash
func.func @f0(%keep: vector<2xi1>) -> i64 {
  %c = arith.constant dense<64> : vector<2xi64>
  %c1 = arith.constant dense<0> : vector<2xi64>
  %t = arith.select %keep, %c, %c1 : vector<2xi1>, vector<2xi64>
  %r = vector.reduction <add>, %t : vector<2xi64> into i64
  return %r : i64
}
