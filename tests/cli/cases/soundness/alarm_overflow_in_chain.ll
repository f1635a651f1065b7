define float @chain(<2 x float> %pair, float %second, float %first) {
  %third = extractelement <2 x float> %pair, i32 1
  %two = fadd reassoc ninf nsz float %first, %second
  %three = fadd reassoc ninf nsz float %two, %third
  ret float %three
}
