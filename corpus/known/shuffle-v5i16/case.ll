; lanecheck: --target gfx90a --strategy native --block 64 --opt 2 --isel dag --backend-only
; lanecheck-found: crash
define <5 x i16> @f0(<2 x i16> %0) {
  %2 = shufflevector <2 x i16> %0, <2 x i16> poison, <5 x i32> <i32 0, i32 poison, i32 1, i32 poison, i32 poison>
  ret <5 x i16> %2
}
