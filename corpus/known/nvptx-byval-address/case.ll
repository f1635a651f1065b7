; lanecheck: --target sm_90 --strategy native --block 32 --opt 2 --isel dag --backend-only
; lanecheck-found: invalid
define i32 @f0(ptr byval([8 x i32]) align 16 %in, i32 %i) {
  %at = getelementptr <1 x i32>, ptr %in, i32 %i
  %v = load <1 x i32>, ptr %at, align 16
  %r = call i32 @llvm.vector.reduce.add.v1i32(<1 x i32> %v)
  ret i32 %r
}
