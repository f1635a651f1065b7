; lanecheck: --target gfx1150 --strategy native --block 32 --opt 2 --isel dag --backend-only
; lanecheck-input: in@0=0
; lanecheck-found: wrong-code
define i32 @f0(i1 %in, i1 %other, i1 %in1, i1 %other1, i1 %in2, i1 %other2, i1 %in3, i1 %other3, i1 %in4, i1 %other4, i1 %in5, i1 %other5, i1 %in6, i1 %other6, i1 %in7, i1 %other7, i1 %in8, i1 %other8, i1 %in9, i1 %other9, i1 %in10, i1 %other10, i1 %in11, i1 %other11, i1 %in12, i1 %other12, i1 %in13, i1 %other13, i1 %in14, i1 %other14, i1 %in15, i1 %other15) {
  %t46 = zext i1 %other15 to i32
  ret i32 %t46
}
