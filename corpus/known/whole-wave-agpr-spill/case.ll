; lanecheck: --target gfx908 --strategy native --block 64 --opt 0 --isel dag --backend-only
; lanecheck-input: flag@1=0
; lanecheck-found: wrong-code
define i32 @f0(i1 %flag) {
entry:
  br i1 %flag, label %then, label %join
then:
  br label %join
join:
  ret i32 3
}
