; lanecheck: --target gfx1150 --strategy native --block 32 --opt 2 --isel global
; lanecheck-input: in[0]@0=0
; lanecheck-found: wrong-code
target triple = "amdgcn-amd-amdhsa"
define half @f0(<1 x half> %in) {
entry:
  %r = call nnan ninf half @llvm.vector.reduce.fmul.v1f16(half 0xH3C00, <1 x half> %in)
  %t = fmul half 0xH8000, %r
  ret half %t
}
