; expect: 1 3 0 2 -1 1 1 0x00020001 0x0a0b0107 1
define amdgpu_kernel void @main(ptr addrspace(1) %out, i32 %one) {
  %float = sitofp i32 %one to float
  %steps = call <4 x i32> @llvm.stepvector.v4i32()
  %rows = call { <2 x i32>, <2 x i32> } @llvm.vector.deinterleave2.v4i32(<4 x i32> %steps)
  %even = extractvalue { <2 x i32>, <2 x i32> } %rows, 0
  %odd = extractvalue { <2 x i32>, <2 x i32> } %rows, 1
  %both = shufflevector <2 x i32> %odd, <2 x i32> %even, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  %first = getelementptr i32, ptr addrspace(1) %out, i32 0
  store <4 x i32> %both, ptr addrspace(1) %first, align 4

  %r0 = call i32 @llvm.amdgcn.wave.reduce.sub.i32(i32 %one, i32 0)
  %cycles = call i64 @llvm.readcyclecounter()
  %time = call i64 @llvm.readsteadycounter()
  %again = load volatile i32, ptr addrspace(1) %first
  %later.cycles = call i64 @llvm.readcyclecounter()
  %later.time = call i64 @llvm.readsteadycounter()
  %r1 = call i32 @llvm.ucmp.i32.i64(i64 %later.cycles, i64 %cycles)
  %r2 = call i32 @llvm.ucmp.i32.i64(i64 %later.time, i64 %time)
  %r3 = call i32 @llvm.amdgcn.sad.hi.u8(i32 %one, i32 3, i32 %one)
  %r4 = call i32 @llvm.amdgcn.cvt.pk.u8.f32(float %float, i32 1, i32 168495367)
  %r5 = call i32 @llvm.get.rounding()
  %v0 = insertelement <6 x i32> poison, i32 %r0, i32 0
  %v1 = insertelement <6 x i32> %v0, i32 %r1, i32 1
  %v2 = insertelement <6 x i32> %v1, i32 %r2, i32 2
  %v3 = insertelement <6 x i32> %v2, i32 %r3, i32 3
  %v4 = insertelement <6 x i32> %v3, i32 %r4, i32 4
  %v5 = insertelement <6 x i32> %v4, i32 %r5, i32 5
  %rest = getelementptr i32, ptr addrspace(1) %out, i32 4
  store <6 x i32> %v5, ptr addrspace(1) %rest, align 4
  ret void
}
