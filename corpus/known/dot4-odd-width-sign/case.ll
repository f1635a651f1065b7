; lanecheck: --target gfx1150:wave64 --strategy native --block 64 --opt 2 --isel dag --backend-only
; lanecheck-input: in[2]@1=-81 other[2]@1=19
; lanecheck-found: wrong-code
define i23 @f0(<3 x i8> %in, <3 x i8> %other) {
  %t = sext <3 x i8> %in to <3 x i23>
  %t1 = sext <3 x i8> %other to <3 x i23>
  %t2 = mul <3 x i23> %t, %t1
  %r = call i23 @llvm.vector.reduce.add.v3i23(<3 x i23> %t2)
  ret i23 %r
}
