; lanecheck: --target gfx1201 --strategy native --block 32 --opt 2 --isel dag --backend-only
; lanecheck-found: wrong-code
define i32 @f0() convergent {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %t2, %loop ]
  %carried = phi i32 [ 3, %entry ], [ %t1, %loop ]
  %s = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 3, i32 353, i32 15, i32 15, i1 false)
  %t = add i32 3, %s
  %t1 = add i32 %carried, %t
  %t2 = add i32 %i, 1
  %p = icmp ult i32 %t2, 2
  br i1 %p, label %loop, label %done
done:
  ret i32 %t1
}
