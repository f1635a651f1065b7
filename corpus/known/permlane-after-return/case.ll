; lanecheck: --target gfx950 --strategy native --block 64 --opt 2 --isel dag --backend-only
; lanecheck-input: x@0=0
; lanecheck-found: race
define internal <2 x i32> @g(i32 %a) noinline {
  %r = mul i32 %a, %a
  %q = xor i32 %r, 5
  %u = insertelement <2 x i32> poison, i32 %r, i32 0
  %v = insertelement <2 x i32> %u, i32 %q, i32 1
  ret <2 x i32> %v
}
define i32 @k(i32 %x) convergent {
  %v = call <2 x i32> @g(i32 0)
  %z = extractelement <2 x i32> %v, i32 1
  %p = call { i32, i32 } @llvm.amdgcn.permlane32.swap(i32 %x, i32 %z, i1 false, i1 false)
  %y = extractvalue { i32, i32 } %p, 0
  ret i32 %y
}
