; Compiled for each target to seed the fuzzers. The build fills in the vendor's own words.

@table = internal addrspace(4) constant [4 x i16] [i16 1, i16 2, i16 3, i16 4]
@slots = internal addrspace(3) global [4 x float] poison

define i32 @f(<4 x i32> %v) noinline {
  %bytes = trunc <4 x i32> %v to <4 x i8>
  %least = call i8 @llvm.vector.reduce.smin(<4 x i8> %bytes)
  %halves = bitcast <4 x i32> %v to <8 x half>
  %sum = call reassoc half @llvm.vector.reduce.fadd(half 0.0, <8 x half> %halves)
  %wide = bitcast <4 x i32> %v to i128
  %next = add i128 %wide, 1
  %top = lshr i128 %next, 96
  %a = sext i8 %least to i32
  %b = fptosi half %sum to i32
  %c = trunc i128 %top to i32
  %ab = xor i32 %a, %b
  %result = mul i32 %ab, %c
  ret i32 %result
}

define ${KERNEL} void @k(ptr addrspace(1) %p, i32 %n) {
entry:
  %thread = call i32 ${THREAD_ID}()
  %index = and i32 %thread, 3
  br label %loop

loop:
  %round = phi i32 [ 0, %entry ], [ %nextRound, %loop ]
  %total = phi i32 [ %n, %entry ], [ %nextTotal, %loop ]
  %cell = getelementptr i16, ptr addrspace(4) @table, i32 %round
  %weight = load i16, ptr addrspace(4) %cell
  %term = zext i16 %weight to i32
  %other = call i32 ${EXCHANGE}
  %nextTotal = add i32 %other, %term
  %nextRound = add i32 %round, 1
  %again = icmp ult i32 %round, %index
  br i1 %again, label %loop, label %done

done:
  %slot = getelementptr float, ptr addrspace(3) @slots, i32 %index
  %old = atomicrmw fadd ptr addrspace(3) %slot, float 1.0 monotonic
  call void ${BARRIER}
  %vector = load <4 x i32>, ptr addrspace(1) %p
  %mixed = insertelement <4 x i32> %vector, i32 %nextTotal, i32 1
  %reduced = call i32 @f(<4 x i32> %mixed)
  %out = getelementptr i32, ptr addrspace(1) %p, i32 %thread
  store i32 %reduced, ptr addrspace(1) %out
  ret void
}
