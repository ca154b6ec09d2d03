; Neighbouring products and sums, which can issue in pairs.
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %p) {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %q = getelementptr [2 x <4 x float>], ptr addrspace(1) %p, i32 %t
  %q1 = getelementptr <4 x float>, ptr addrspace(1) %q, i32 1
  %a = load <4 x float>, ptr addrspace(1) %q
  %b = load <4 x float>, ptr addrspace(1) %q1
  %s = fmul <4 x float> %a, %b
  %u = shufflevector <4 x float> %s, <4 x float> poison, <4 x i32> <i32 0, i32 2, i32 1, i32 3>
  %r = fadd <4 x float> %u, %b
  store <4 x float> %r, ptr addrspace(1) %q
  ret void
}
