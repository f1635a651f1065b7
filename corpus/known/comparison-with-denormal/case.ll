; lanecheck: --target gfx1201 --strategy native --block 32 --opt 2 --isel dag
; lanecheck-found: wrong-code
define i1 @f0() "denormal-fp-math"="preserve-sign" {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %t = uitofp i32 %x to half
  %p = fcmp ult half %t, 0xH0001
  ret i1 %p
}
