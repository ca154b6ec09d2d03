; What LLVM prints from version 23 on.
; not for llc
; expect: 0x3fb8aa3b 0x7fc00000 0xff800000 0x7fc00003 0xff800001 12.0 0.1
; expect: 0x7fff3c01 0xfe007c00 0x54442d18 0x400921fb 5 0x7ff00000 0x01020304
target triple = "amdgpu9.42-amd-amdhsa"

define amdgpu_kernel void @main(ptr addrspace(1) inreg nofree captures(none) %out, i32 inreg %one) #0 {
  store <7 x float> <float f0x3FB8AA3B, float +qnan, float -inf, float +nan(0x3), float -snan(0x1), float 0x1.8p+3, float 1.000000e-01>, ptr addrspace(1) %out, align 4
  %rest = getelementptr inbounds nuw i8, ptr addrspace(1) %out, i32 28
  store <{ half, bfloat, half, half, double, double, b32 }> <{ half f0x3C01, bfloat +nan(0x3F), half +inf, half -qnan, double f0x400921FB54442D18, double +snan(0x5), b32 16909060 }>, ptr addrspace(1) %rest, align 4, !unheard.of !0
  fence syncscope("workgroup") release, !mmra !0
  ret void
}

attributes #0 = { nocreateundeforpoison denormal_fpenv(ieee, float: preservesign) "amdgpu-cluster-dims"="1,1,1" "uniform-work-group-size" }
!0 = !{!"amdgpu-synchronize-as", !"local"}
