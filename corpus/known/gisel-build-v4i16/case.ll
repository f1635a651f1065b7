; lanecheck: --target gfx1201 --strategy native --block 32 --opt 2 --isel global --backend-only
; lanecheck-found: crash
define <8 x i16> @f0(<8 x i16> %in) {
  %s = shufflevector <8 x i16> %in, <8 x i16> poison, <8 x i32> <i32 4, i32 5, i32 6, i32 7, i32 poison, i32 poison, i32 poison, i32 poison>
  %t = and <8 x i16> %in, %s
  %s1 = shufflevector <8 x i16> %t, <8 x i16> poison, <8 x i32> <i32 2, i32 3, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>
  %t1 = xor <8 x i16> %t, %s1
  ret <8 x i16> %t1
}
