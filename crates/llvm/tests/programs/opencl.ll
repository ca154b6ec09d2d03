; OpenCL's conversions, vector accesses, and relational and geometric functions.
; not for llc
declare <4 x i8> @_Z18convert_uchar4_satDv4_i(<4 x i32>)
declare <4 x i8> @_Z17convert_char4_satDv4_j(<4 x i32>)
declare i32 @_Z15convert_int_rtnf(float)
declare float @_Z13convert_floath(i8)
declare void @_Z7vstore3Dv3_fmPU3AS1f(<3 x float>, i64, ptr addrspace(1))
declare <2 x float> @_Z6vload2mPU3AS1Kf(i64, ptr addrspace(1))
declare void @_Z12vstore_half2Dv2_fmPU3AS1Dh(<2 x float>, i64, ptr addrspace(1))
declare <3 x float> @_Z5crossDv3_fS_(<3 x float>, <3 x float>)
declare float @_Z6lengthDv2_f(<2 x float>)
declare <2 x float> @_Z9normalizeDv2_f(<2 x float>)
declare <2 x float> @_Z4stepfDv2_f(float, <2 x float>)
declare <2 x float> @_Z6selectDv2_fS_Dv2_i(<2 x float>, <2 x float>, <2 x i32>)
declare float @_Z10smoothstepfff(float, float, float)
declare i32 @_Z3allDv4_i(<4 x i32>)

define amdgpu_kernel void @main(ptr addrspace(1) %out, i32 %one) {
  %words = insertelement <4 x i32> <i32 0, i32 -5, i32 200, i32 300>, i32 %one, i32 0
  %a = call <4 x i8> @_Z18convert_uchar4_satDv4_i(<4 x i32> %words) ; expect: 0xffc80001
  %b = call <4 x i8> @_Z17convert_char4_satDv4_j(<4 x i32> %words) ; expect: 0x7f7f7f01
  %c = call i32 @_Z15convert_int_rtnf(float -2.5) ; expect: -3
  %s0 = insertvalue { <4 x i8>, <4 x i8>, i32 } poison, <4 x i8> %a, 0
  %s1 = insertvalue { <4 x i8>, <4 x i8>, i32 } %s0, <4 x i8> %b, 1
  %s2 = insertvalue { <4 x i8>, <4 x i8>, i32 } %s1, i32 %c, 2
  store { <4 x i8>, <4 x i8>, i32 } %s2, ptr addrspace(1) %out

  %cross = call <3 x float> @_Z5crossDv3_fS_(<3 x float> <float 1.0, float 2.0, float 3.0>, <3 x float> <float 4.0, float 5.0, float 7.0>)
  call void @_Z7vstore3Dv3_fmPU3AS1f(<3 x float> %cross, i64 1, ptr addrspace(1) %out) ; expect: -1.0 5.0 -3.0
  %pair = call <2 x float> @_Z6vload2mPU3AS1Kf(i64 2, ptr addrspace(1) %out)
  call void @_Z12vstore_half2Dv2_fmPU3AS1Dh(<2 x float> %pair, i64 6, ptr addrspace(1) %out) ; expect: 0xc2004500
  %steps = call <2 x float> @_Z4stepfDv2_f(float 0.0, <2 x float> %pair)
  call void @_Z12vstore_half2Dv2_fmPU3AS1Dh(<2 x float> %steps, i64 7, ptr addrspace(1) %out) ; expect: 0x00003c00
  %mixed = call <2 x float> @_Z6selectDv2_fS_Dv2_i(<2 x float> %pair, <2 x float> %steps, <2 x i32> <i32 1, i32 -1>)
  call void @_Z12vstore_half2Dv2_fmPU3AS1Dh(<2 x float> %mixed, i64 8, ptr addrspace(1) %out) ; expect: 0x00004500
  ; The squares of these overflow, and those of the next underflow.
  %unit = call <2 x float> @_Z9normalizeDv2_f(<2 x float> <float 0.0, float -1.0e30>)
  call void @_Z12vstore_half2Dv2_fmPU3AS1Dh(<2 x float> %unit, i64 9, ptr addrspace(1) %out) ; expect: 0xbc000000
  %length = call float @_Z6lengthDv2_f(<2 x float> <float 0x39C8000000000000, float 0x39D0000000000000>) ; expect: 0x0ea00000
  %smooth = call float @_Z10smoothstepfff(float 1.0, float 5.0, float 2.0) ; expect: 0.15625
  %byte = call float @_Z13convert_floath(i8 -1) ; expect: 255.0
  %all = call i32 @_Z3allDv4_i(<4 x i32> %words) ; expect: 0
  %t0 = insertvalue { float, float, float, i32 } poison, float %length, 0
  %t1 = insertvalue { float, float, float, i32 } %t0, float %smooth, 1
  %t2 = insertvalue { float, float, float, i32 } %t1, float %byte, 2
  %t3 = insertvalue { float, float, float, i32 } %t2, i32 %all, 3
  %rest = getelementptr i32, ptr addrspace(1) %out, i32 10
  store { float, float, float, i32 } %t3, ptr addrspace(1) %rest
  ret void
}
