; lanecheck: --target gfx1100 --strategy native --block 32 --opt 2 --isel dag --backend-only
; lanecheck-input: other16@0=34
; lanecheck-found: wrong-code
define bfloat @f0(bfloat %in, bfloat %other, bfloat %in1, bfloat %other1, bfloat %in2, bfloat %other2, bfloat %in3, bfloat %other3, bfloat %in4, bfloat %other4, bfloat %in5, bfloat %other5, bfloat %in6, bfloat %other6, bfloat %in7, bfloat %other7, bfloat %in8, bfloat %other8, bfloat %in9, bfloat %other9, bfloat %in10, bfloat %other10, bfloat %in11, bfloat %other11, bfloat %in12, bfloat %other12, bfloat %in13, bfloat %other13, bfloat %in14, bfloat %other14, bfloat %in15, bfloat %other15, bfloat %in16, bfloat %other16) {
  %t32 = fadd bfloat %in16, %other16
  %t33 = call bfloat @llvm.fabs.bf16(bfloat %t32)
  %t41 = fadd bfloat %in7, %t33
  ret bfloat %t41
}
