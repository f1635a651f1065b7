func.func @nested(%start: f32, %outer: f32) -> f32 {
  %zero = arith.constant dense<0.0> : vector<1xf32>
  %inner = vector.reduction <minnumf>, %zero, %start fastmath<nsz> : vector<1xf32> into f32
  %least = arith.minnumf %outer, %inner : f32
  return %least : f32
}
