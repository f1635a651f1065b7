; lanecheck: --target gfx1100 --strategy native --block 32 --opt 2 --isel dag --backend-only
; lanecheck-found: crash
define <32 x half> @f0(<32 x half> %in) "amdgpu-ieee"="false" {
  %t = call <32 x half> @llvm.maximumnum.v32f16(<32 x half> %in, <32 x half> zeroinitializer)
  ret <32 x half> %t
}
