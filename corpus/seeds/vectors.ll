define float @ordered(float %start, <5 x float> %v) {
  %r = call float @llvm.vector.reduce.fadd.v5f32(float %start, <5 x float> %v)
  ret float %r
}

define half @unordered(<8 x half> %v) {
  %r = call reassoc half @llvm.vector.reduce.fmul.v8f16(half 1.0, <8 x half> %v)
  ret half %r
}

define i8 @padded(<7 x i8> %v) {
  %r = call i8 @llvm.vector.reduce.umin.v7i8(<7 x i8> %v)
  ret i8 %r
}
