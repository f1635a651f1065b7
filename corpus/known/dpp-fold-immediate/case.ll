; lanecheck: --target gfx1100 --strategy native --block 32 --opt 2 --isel dag
; lanecheck-found: invalid
define i32 @f0(i32 %in) #0 {
  %s = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %in, i32 353, i32 15, i32 15, i1 false)
  %t = add i32 %in, %s
  %t1 = add i32 %t, %s
  ret i32 %t1
}
attributes #0 = { convergent }
