; lanecheck: --target gfx942 --strategy native --block 64 --opt 0 --isel dag --backend-only
; lanecheck-found: wrong-code
define i32 @f0() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %t1, %loop ]
  %t1 = add i32 %i, 1
  %p = icmp ult i32 %t1, 2
  br i1 %p, label %loop, label %done
done:
  ret i32 3
}
