; lanecheck: --target gfx1201:wave64 --strategy native --block 64 --opt 2 --isel dag --backend-only
; lanecheck-input: in[0..2]@5=-0
; lanecheck-found: wrong-code
target triple = "amdgcn-amd-amdhsa"

define half @f0(<3 x half> %in) {
  %s = shufflevector <3 x half> %in, <3 x half> splat (half -0.0), <3 x i32> <i32 2, i32 3, i32 poison>
  %t = fadd <3 x half> %in, %s
  %s1 = shufflevector <3 x half> %t, <3 x half> poison, <3 x i32> <i32 1, i32 poison, i32 poison>
  %t1 = fadd <3 x half> %t, %s1
  %e = extractelement <3 x half> %t1, i64 0
  ret half %e
}
