// lanecheck: --target gfx1201 --strategy native --block 32 --opt 2 --isel dag --shared-bytes 0
// lanecheck-input: arg0[0]=0
// lanecheck-found: race
#layout0 = #ttg.blocked<{sizePerThread = [1, 1, 1, 1], threadsPerWarp = [1, 1, 1, 32], warpsPerCTA = [1, 1, 1, 1], order = [3, 2, 1, 0]}>
module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 1 : i32, ttg.target = "hip:gfx1201", "ttg.threads-per-warp" = 32 : i32} {
  tt.func public @f0(%arg0: !tt.ptr<i64> {tt.divisibility = 16 : i32}, %arg1: !tt.ptr<i64> {tt.divisibility = 16 : i32}, %arg2: !tt.ptr<i64> {tt.divisibility = 16 : i32}) {
    %0 = tt.make_range {end = 2 : i32, start = 0 : i32} : tensor<2xi32, #ttg.slice<{dim = 0, parent = #ttg.slice<{dim = 0, parent = #ttg.slice<{dim = 0, parent = #layout0}>}>}>>
    %1 = tt.expand_dims %0 {axis = 0 : i32} : tensor<2xi32, #ttg.slice<{dim = 0, parent = #ttg.slice<{dim = 0, parent = #ttg.slice<{dim = 0, parent = #layout0}>}>}>> -> tensor<1x2xi32, #ttg.slice<{dim = 0, parent = #ttg.slice<{dim = 0, parent = #layout0}>}>>
    %2 = tt.broadcast %1 : tensor<1x2xi32, #ttg.slice<{dim = 0, parent = #ttg.slice<{dim = 0, parent = #layout0}>}>> -> tensor<2x2xi32, #ttg.slice<{dim = 0, parent = #ttg.slice<{dim = 0, parent = #layout0}>}>>
    %3 = tt.expand_dims %2 {axis = 0 : i32} : tensor<2x2xi32, #ttg.slice<{dim = 0, parent = #ttg.slice<{dim = 0, parent = #layout0}>}>> -> tensor<1x2x2xi32, #ttg.slice<{dim = 0, parent = #layout0}>>
    %4 = tt.broadcast %3 : tensor<1x2x2xi32, #ttg.slice<{dim = 0, parent = #layout0}>> -> tensor<2x2x2xi32, #ttg.slice<{dim = 0, parent = #layout0}>>
    %5 = tt.expand_dims %4 {axis = 0 : i32} : tensor<2x2x2xi32, #ttg.slice<{dim = 0, parent = #layout0}>> -> tensor<1x2x2x2xi32, #layout0>
    %6 = tt.broadcast %5 : tensor<1x2x2x2xi32, #layout0> -> tensor<8x2x2x2xi32, #layout0>
    %7 = tt.make_range {end = 2 : i32, start = 0 : i32} : tensor<2xi32, #ttg.slice<{dim = 1, parent = #ttg.slice<{dim = 0, parent = #ttg.slice<{dim = 0, parent = #layout0}>}>}>>
    %8 = tt.expand_dims %7 {axis = 1 : i32} : tensor<2xi32, #ttg.slice<{dim = 1, parent = #ttg.slice<{dim = 0, parent = #ttg.slice<{dim = 0, parent = #layout0}>}>}>> -> tensor<2x1xi32, #ttg.slice<{dim = 0, parent = #ttg.slice<{dim = 0, parent = #layout0}>}>>
    %9 = tt.broadcast %8 : tensor<2x1xi32, #ttg.slice<{dim = 0, parent = #ttg.slice<{dim = 0, parent = #layout0}>}>> -> tensor<2x2xi32, #ttg.slice<{dim = 0, parent = #ttg.slice<{dim = 0, parent = #layout0}>}>>
    %10 = tt.expand_dims %9 {axis = 0 : i32} : tensor<2x2xi32, #ttg.slice<{dim = 0, parent = #ttg.slice<{dim = 0, parent = #layout0}>}>> -> tensor<1x2x2xi32, #ttg.slice<{dim = 0, parent = #layout0}>>
    %11 = tt.broadcast %10 : tensor<1x2x2xi32, #ttg.slice<{dim = 0, parent = #layout0}>> -> tensor<2x2x2xi32, #ttg.slice<{dim = 0, parent = #layout0}>>
    %12 = tt.expand_dims %11 {axis = 0 : i32} : tensor<2x2x2xi32, #ttg.slice<{dim = 0, parent = #layout0}>> -> tensor<1x2x2x2xi32, #layout0>
    %13 = tt.broadcast %12 : tensor<1x2x2x2xi32, #layout0> -> tensor<8x2x2x2xi32, #layout0>
    %14 = arith.addi %6, %13 : tensor<8x2x2x2xi32, #layout0>
    %15 = tt.make_range {end = 2 : i32, start = 0 : i32} : tensor<2xi32, #ttg.slice<{dim = 1, parent = #ttg.slice<{dim = 1, parent = #ttg.slice<{dim = 0, parent = #layout0}>}>}>>
    %16 = tt.expand_dims %15 {axis = 1 : i32} : tensor<2xi32, #ttg.slice<{dim = 1, parent = #ttg.slice<{dim = 1, parent = #ttg.slice<{dim = 0, parent = #layout0}>}>}>> -> tensor<2x1xi32, #ttg.slice<{dim = 1, parent = #ttg.slice<{dim = 0, parent = #layout0}>}>>
    %17 = tt.broadcast %16 : tensor<2x1xi32, #ttg.slice<{dim = 1, parent = #ttg.slice<{dim = 0, parent = #layout0}>}>> -> tensor<2x2xi32, #ttg.slice<{dim = 1, parent = #ttg.slice<{dim = 0, parent = #layout0}>}>>
    %18 = tt.expand_dims %17 {axis = 1 : i32} : tensor<2x2xi32, #ttg.slice<{dim = 1, parent = #ttg.slice<{dim = 0, parent = #layout0}>}>> -> tensor<2x1x2xi32, #ttg.slice<{dim = 0, parent = #layout0}>>
    %19 = tt.broadcast %18 : tensor<2x1x2xi32, #ttg.slice<{dim = 0, parent = #layout0}>> -> tensor<2x2x2xi32, #ttg.slice<{dim = 0, parent = #layout0}>>
    %20 = tt.expand_dims %19 {axis = 0 : i32} : tensor<2x2x2xi32, #ttg.slice<{dim = 0, parent = #layout0}>> -> tensor<1x2x2x2xi32, #layout0>
    %21 = tt.broadcast %20 : tensor<1x2x2x2xi32, #layout0> -> tensor<8x2x2x2xi32, #layout0>
    %cst = arith.constant dense<4> : tensor<8x2x2x2xi32, #layout0>
    %22 = arith.muli %21, %cst : tensor<8x2x2x2xi32, #layout0>
    %23 = arith.addi %14, %22 : tensor<8x2x2x2xi32, #layout0>
    %24 = tt.make_range {end = 8 : i32, start = 0 : i32} : tensor<8xi32, #ttg.slice<{dim = 1, parent = #ttg.slice<{dim = 1, parent = #ttg.slice<{dim = 1, parent = #layout0}>}>}>>
    %25 = tt.expand_dims %24 {axis = 1 : i32} : tensor<8xi32, #ttg.slice<{dim = 1, parent = #ttg.slice<{dim = 1, parent = #ttg.slice<{dim = 1, parent = #layout0}>}>}>> -> tensor<8x1xi32, #ttg.slice<{dim = 1, parent = #ttg.slice<{dim = 1, parent = #layout0}>}>>
    %26 = tt.broadcast %25 : tensor<8x1xi32, #ttg.slice<{dim = 1, parent = #ttg.slice<{dim = 1, parent = #layout0}>}>> -> tensor<8x2xi32, #ttg.slice<{dim = 1, parent = #ttg.slice<{dim = 1, parent = #layout0}>}>>
    %27 = tt.expand_dims %26 {axis = 1 : i32} : tensor<8x2xi32, #ttg.slice<{dim = 1, parent = #ttg.slice<{dim = 1, parent = #layout0}>}>> -> tensor<8x1x2xi32, #ttg.slice<{dim = 1, parent = #layout0}>>
    %28 = tt.broadcast %27 : tensor<8x1x2xi32, #ttg.slice<{dim = 1, parent = #layout0}>> -> tensor<8x2x2xi32, #ttg.slice<{dim = 1, parent = #layout0}>>
    %29 = tt.expand_dims %28 {axis = 1 : i32} : tensor<8x2x2xi32, #ttg.slice<{dim = 1, parent = #layout0}>> -> tensor<8x1x2x2xi32, #layout0>
    %30 = tt.broadcast %29 : tensor<8x1x2x2xi32, #layout0> -> tensor<8x2x2x2xi32, #layout0>
    %cst_0 = arith.constant dense<8> : tensor<8x2x2x2xi32, #layout0>
    %31 = arith.muli %30, %cst_0 : tensor<8x2x2x2xi32, #layout0>
    %32 = arith.addi %23, %31 : tensor<8x2x2x2xi32, #layout0>
    %33 = tt.make_range {end = 2 : i32, start = 0 : i32} : tensor<2xi32, #ttg.slice<{dim = 0, parent = #ttg.slice<{dim = 0, parent = #ttg.slice<{dim = 3, parent = #layout0}>}>}>>
    %34 = tt.expand_dims %33 {axis = 0 : i32} : tensor<2xi32, #ttg.slice<{dim = 0, parent = #ttg.slice<{dim = 0, parent = #ttg.slice<{dim = 3, parent = #layout0}>}>}>> -> tensor<1x2xi32, #ttg.slice<{dim = 0, parent = #ttg.slice<{dim = 3, parent = #layout0}>}>>
    %35 = tt.broadcast %34 : tensor<1x2xi32, #ttg.slice<{dim = 0, parent = #ttg.slice<{dim = 3, parent = #layout0}>}>> -> tensor<2x2xi32, #ttg.slice<{dim = 0, parent = #ttg.slice<{dim = 3, parent = #layout0}>}>>
    %36 = tt.expand_dims %35 {axis = 0 : i32} : tensor<2x2xi32, #ttg.slice<{dim = 0, parent = #ttg.slice<{dim = 3, parent = #layout0}>}>> -> tensor<1x2x2xi32, #ttg.slice<{dim = 3, parent = #layout0}>>
    %37 = tt.broadcast %36 : tensor<1x2x2xi32, #ttg.slice<{dim = 3, parent = #layout0}>> -> tensor<8x2x2xi32, #ttg.slice<{dim = 3, parent = #layout0}>>
    %38 = tt.make_range {end = 2 : i32, start = 0 : i32} : tensor<2xi32, #ttg.slice<{dim = 1, parent = #ttg.slice<{dim = 0, parent = #ttg.slice<{dim = 3, parent = #layout0}>}>}>>
    %39 = tt.expand_dims %38 {axis = 1 : i32} : tensor<2xi32, #ttg.slice<{dim = 1, parent = #ttg.slice<{dim = 0, parent = #ttg.slice<{dim = 3, parent = #layout0}>}>}>> -> tensor<2x1xi32, #ttg.slice<{dim = 0, parent = #ttg.slice<{dim = 3, parent = #layout0}>}>>
    %40 = tt.broadcast %39 : tensor<2x1xi32, #ttg.slice<{dim = 0, parent = #ttg.slice<{dim = 3, parent = #layout0}>}>> -> tensor<2x2xi32, #ttg.slice<{dim = 0, parent = #ttg.slice<{dim = 3, parent = #layout0}>}>>
    %41 = tt.expand_dims %40 {axis = 0 : i32} : tensor<2x2xi32, #ttg.slice<{dim = 0, parent = #ttg.slice<{dim = 3, parent = #layout0}>}>> -> tensor<1x2x2xi32, #ttg.slice<{dim = 3, parent = #layout0}>>
    %42 = tt.broadcast %41 : tensor<1x2x2xi32, #ttg.slice<{dim = 3, parent = #layout0}>> -> tensor<8x2x2xi32, #ttg.slice<{dim = 3, parent = #layout0}>>
    %cst_1 = arith.constant dense<2> : tensor<8x2x2xi32, #ttg.slice<{dim = 3, parent = #layout0}>>
    %43 = arith.muli %42, %cst_1 : tensor<8x2x2xi32, #ttg.slice<{dim = 3, parent = #layout0}>>
    %44 = arith.addi %37, %43 : tensor<8x2x2xi32, #ttg.slice<{dim = 3, parent = #layout0}>>
    %45 = tt.make_range {end = 8 : i32, start = 0 : i32} : tensor<8xi32, #ttg.slice<{dim = 1, parent = #ttg.slice<{dim = 1, parent = #ttg.slice<{dim = 3, parent = #layout0}>}>}>>
    %46 = tt.expand_dims %45 {axis = 1 : i32} : tensor<8xi32, #ttg.slice<{dim = 1, parent = #ttg.slice<{dim = 1, parent = #ttg.slice<{dim = 3, parent = #layout0}>}>}>> -> tensor<8x1xi32, #ttg.slice<{dim = 1, parent = #ttg.slice<{dim = 3, parent = #layout0}>}>>
    %47 = tt.broadcast %46 : tensor<8x1xi32, #ttg.slice<{dim = 1, parent = #ttg.slice<{dim = 3, parent = #layout0}>}>> -> tensor<8x2xi32, #ttg.slice<{dim = 1, parent = #ttg.slice<{dim = 3, parent = #layout0}>}>>
    %48 = tt.expand_dims %47 {axis = 1 : i32} : tensor<8x2xi32, #ttg.slice<{dim = 1, parent = #ttg.slice<{dim = 3, parent = #layout0}>}>> -> tensor<8x1x2xi32, #ttg.slice<{dim = 3, parent = #layout0}>>
    %49 = tt.broadcast %48 : tensor<8x1x2xi32, #ttg.slice<{dim = 3, parent = #layout0}>> -> tensor<8x2x2xi32, #ttg.slice<{dim = 3, parent = #layout0}>>
    %cst_2 = arith.constant dense<4> : tensor<8x2x2xi32, #ttg.slice<{dim = 3, parent = #layout0}>>
    %50 = arith.muli %49, %cst_2 : tensor<8x2x2xi32, #ttg.slice<{dim = 3, parent = #layout0}>>
    %51 = arith.addi %44, %50 : tensor<8x2x2xi32, #ttg.slice<{dim = 3, parent = #layout0}>>
    %52 = tt.splat %arg0 : !tt.ptr<i64> -> tensor<8x2x2x2x!tt.ptr<i64>, #layout0>
    %53 = tt.addptr %52, %32 : tensor<8x2x2x2x!tt.ptr<i64>, #layout0>, tensor<8x2x2x2xi32, #layout0>
    %54 = tt.load %53 : tensor<8x2x2x2x!tt.ptr<i64>, #layout0>
    %55 = "tt.reduce"(%54) <{axis = 3 : i32}> ({
    ^bb0(%arg3: i64, %arg4: i64):
      %63 = arith.muli %arg3, %arg4 : i64
      tt.reduce.return %63 : i64
    }) : (tensor<8x2x2x2xi64, #layout0>) -> tensor<8x2x2xi64, #ttg.slice<{dim = 3, parent = #layout0}>>
    %56 = tt.splat %arg1 : !tt.ptr<i64> -> tensor<8x2x2x2x!tt.ptr<i64>, #layout0>
    %57 = tt.addptr %56, %32 : tensor<8x2x2x2x!tt.ptr<i64>, #layout0>, tensor<8x2x2x2xi32, #layout0>
    %58 = tt.load %57 : tensor<8x2x2x2x!tt.ptr<i64>, #layout0>
    %59 = "tt.reduce"(%58) <{axis = 3 : i32}> ({
    ^bb0(%arg3: i64, %arg4: i64):
      %63 = arith.muli %arg3, %arg4 : i64
      tt.reduce.return %63 : i64
    }) : (tensor<8x2x2x2xi64, #layout0>) -> tensor<8x2x2xi64, #ttg.slice<{dim = 3, parent = #layout0}>>
    %60 = arith.muli %55, %59 : tensor<8x2x2xi64, #ttg.slice<{dim = 3, parent = #layout0}>>
    %61 = tt.splat %arg2 : !tt.ptr<i64> -> tensor<8x2x2x!tt.ptr<i64>, #ttg.slice<{dim = 3, parent = #layout0}>>
    %62 = tt.addptr %61, %51 : tensor<8x2x2x!tt.ptr<i64>, #ttg.slice<{dim = 3, parent = #layout0}>>, tensor<8x2x2xi32, #ttg.slice<{dim = 3, parent = #layout0}>>
    tt.store %62, %60 : tensor<8x2x2x!tt.ptr<i64>, #ttg.slice<{dim = 3, parent = #layout0}>>
    tt.return
  }
}
