; expect: 9 -3.0 1 0x80000000 70 8 0 0x4200
define amdgpu_kernel void @main(ptr addrspace(1) %out, i32 %one) {
  %float = sitofp i32 %one to float
  call void asm sideeffect "", "~{memory}"()
  call void asm sideeffect "s_nop 0\0A\09s_waitcnt vmcnt(0) lgkmcnt(0) ; all of them\0As_barrier", "~{memory}"()
  %place = call ptr addrspace(1) asm "", "=v,0"(ptr addrspace(1) %out)
  %v0 = call i32 asm "v_lshl_or_b32 $0, $1, $2, $1", "=v,v,n"(i32 %one, i32 3)
  %product = call float asm "v_add_f32_e32 v7, 2.0, $1\0Av_mul_f32_e64 $0, -|v7|, $1", "=v,v,~{v7}"(float %float)
  %v1 = bitcast float %product to i32
  %both = call { i32, i32 } asm "s_brev_b32 $1, $2\0Av_mov_b32 $0, $2", "=&v,=&s,s"(i32 %one)
  %v2 = extractvalue { i32, i32 } %both, 0
  %v3 = extractvalue { i32, i32 } %both, 1
  %sum = call float asm "v_fmac_f32 $0, 0x428a0000, $1", "=v,v,0"(float %float, float %float)
  %v4 = fptosi float %sum to i32
  %long = zext i32 %one to i64
  %shifted = call i64 asm "v_lshlrev_b64 $0, 3, $1", "=v,v"(i64 %long)
  %v5 = trunc i64 %shifted to i32
  %v6 = call i32 asm "v_xor_b32 v4, 1, v5", "={v4},{v5}"(i32 %one)
  %half = call half asm "v_add_f16 $0, 2.0, $1", "=v,v"(half 1.0)
  %short = bitcast half %half to i16
  %v7 = zext i16 %short to i32
  %r0 = insertelement <8 x i32> poison, i32 %v0, i32 0
  %r1 = insertelement <8 x i32> %r0, i32 %v1, i32 1
  %r2 = insertelement <8 x i32> %r1, i32 %v2, i32 2
  %r3 = insertelement <8 x i32> %r2, i32 %v3, i32 3
  %r4 = insertelement <8 x i32> %r3, i32 %v4, i32 4
  %r5 = insertelement <8 x i32> %r4, i32 %v5, i32 5
  %r6 = insertelement <8 x i32> %r5, i32 %v6, i32 6
  %r7 = insertelement <8 x i32> %r6, i32 %v7, i32 7
  store <8 x i32> %r7, ptr addrspace(1) %place
  ret void
}
