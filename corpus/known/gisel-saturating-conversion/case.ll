; lanecheck: --target gfx1201:wave64 --strategy native --block 64 --opt 2 --isel global --backend-only
; lanecheck-found: crash
define i32 @f0(float %late_f16_a) {
  %t = call i32 @llvm.fptosi.sat.i32.f32(float %late_f16_a)
  ret i32 %t
}
