; lanecheck: --target sm_120 --strategy native --block 32 --opt 2 --isel dag --backend-only
; lanecheck-found: crash
define i71 @f0(float %late_bf16_a) {
  %t8 = call i71 @llvm.fptosi.sat.i71.f32(float %late_bf16_a)
  ret i71 %t8
}
