; lanecheck: --target gfx1201 --strategy native --block 32 --opt 2 --isel dag --backend-only
; lanecheck-found: invalid
define i64 @f0(i8 %in) #0 {
  %t = zext i8 %in to i64
  %s = call i64 @llvm.amdgcn.update.dpp.i64(i64 1, i64 %t, i32 353, i32 15, i32 15, i1 true)
  %t3 = mul i64 %t, %s
  ret i64 %t3
}
attributes #0 = { convergent }
