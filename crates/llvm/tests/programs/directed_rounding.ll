; LLVM changes the rounding mode, which the emulator can't follow.
; not for llc
; expect: 0x3c013c00 0xbc00bc01 0x7bff7c00 0x80010000 0x3f7fffff
define amdgpu_kernel void @main(ptr addrspace(1) %out, i32 %one) {
  %float = sitofp i32 %one to float
  %splat = insertelement <4 x float> poison, float %float, i32 0
  %ones = shufflevector <4 x float> %splat, <4 x float> poison, <4 x i32> zeroinitializer
  %x = fmul <4 x float> %ones, <float 0x3FF0001000000000, float 0xBFF0001000000000, float 1.0e6, float 0xBE00000000000000>
  %up = call <4 x half> @llvm.fptrunc.round.v4f16.v4f32(<4 x float> %x, metadata !"round.upward")
  %down = call <4 x half> @llvm.fptrunc.round.v4f16.v4f32(<4 x float> %x, metadata !"round.downward")
  %halves = shufflevector <4 x half> %down, <4 x half> %up, <8 x i32> <i32 0, i32 4, i32 1, i32 5, i32 6, i32 2, i32 7, i32 3>
  %bits = bitcast <8 x half> %halves to <8 x i16>
  %unsigned = and <8 x i16> %bits, <i16 -1, i16 -1, i16 -1, i16 -1, i16 -1, i16 -1, i16 32767, i16 -1>
  store <8 x i16> %unsigned, ptr addrspace(1) %out
  %double = sitofp i32 %one to double
  %nearly = fmul double %double, 0x3FEFFFFFFFFFFFFF
  %below = call float @llvm.fptrunc.round.f32.f64(double %nearly, metadata !"round.towardzero")
  %p4 = getelementptr i32, ptr addrspace(1) %out, i32 4
  store float %below, ptr addrspace(1) %p4
  ret void
}
