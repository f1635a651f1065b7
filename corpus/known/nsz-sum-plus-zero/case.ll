; lanecheck: --target sm_75 --strategy native --block 32 --opt 2 --isel dag
; lanecheck-input: v@0=0
; lanecheck-found: wrong-code
define float @f0(float %v) {
  %x = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %e = uitofp i32 %x to float
  %t6 = fadd nnan nsz float %v, %e
  %t7 = fadd float 0.000000e+00, %t6
  ret float %t7
}
