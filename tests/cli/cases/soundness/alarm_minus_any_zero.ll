define float @unchanged(float %x) "denormal-fp-math-f32"="preserve-sign" {
  %zero = fsub reassoc nsz float 0.0, 0.0
  %same = fsub float %x, %zero
  ret float %same
}
