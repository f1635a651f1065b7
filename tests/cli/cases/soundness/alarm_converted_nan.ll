define float @f0(float %start) "denormal-fp-math-f32"="preserve-sign" {
  %t = fpext <1 x half> splat (half 0xH7E00) to <1 x float>
  %r = extractelement <1 x float> %t, i32 0
  %t3 = call float @llvm.minnum.f32(float %start, float %r)
  ret float %t3
}
