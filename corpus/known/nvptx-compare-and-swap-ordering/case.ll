; lanecheck: --target sm_60 --strategy native --block 32 --opt 2 --isel dag --backend-only
; lanecheck-input: v1@0..31=1 signal[0]@0=1 signal[0]@1=1 signal[0]@2=1 signal[0]@3=1 signal[0]@4=1 signal[0]@5=1 signal[0]@6=1 signal[0]@7=1 signal[0]@8=1 signal[0]@9=1 signal[0]@10=1 signal[0]@11=1 signal[0]@12=1 signal[0]@13=1 signal[0]@14=1 signal[0]@15=1 signal[0]@16=1 signal[0]@17=1 signal[0]@18=1 signal[0]@19=1 signal[0]@20=1 signal[0]@21=1 signal[0]@22=1 signal[0]@23=1 signal[0]@24=1 signal[0]@25=1 signal[0]@26=1 signal[0]@27=1 signal[0]@28=1 signal[0]@29=1 signal[0]@30=1 signal[0]@31=1
; lanecheck-found: race
define i32 @f0(ptr addrspace(1) %signal, i32 %v1) {
  %pair = cmpxchg ptr addrspace(1) %signal, i32 1, i32 %v1 syncscope("device") acquire acquire, align 4
  ret i32 %v1
}
