; lanecheck: --target gfx1030:wave64 --strategy native --block 64 --opt 2 --isel dag
; lanecheck-input: arg0@0=0
; lanecheck-found: wrong-code
define half @f0(half %0, half %1, i16 %2) convergent {
  %4 = fadd half %0, 0xH0000
  %5 = bitcast i16 %2 to half
  %6 = fadd half %4, %5
  %7 = fadd half %1, 0xH0000
  %8 = insertelement <2 x half> <half poison, half undef>, half %7, i32 0
  %9 = bitcast <2 x half> %8 to i32
  %10 = call i32 @llvm.amdgcn.update.dpp.i32(i32 poison, i32 %9, i32 78, i32 15, i32 15, i1 true)
  %11 = trunc i32 %10 to i16
  %12 = bitcast i16 %11 to half
  %13 = fadd half %7, %12
  %14 = fadd half %6, %13
  ret half %14
}
