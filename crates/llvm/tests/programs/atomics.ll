; Four lanes update each word, with operations that the hardware has and some that it hasn't.
; lanes: 4
define amdgpu_kernel void @main(ptr addrspace(1) %out, i32 %one) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %a = atomicrmw uinc_wrap ptr addrspace(1) %out, i32 2 syncscope("agent") monotonic ; expect: 1
  %p1 = getelementptr i32, ptr addrspace(1) %out, i32 1
  %b = atomicrmw fsub ptr addrspace(1) %p1, float 1.5 syncscope("workgroup") acq_rel ; expect: -6.0
  %p2 = getelementptr i32, ptr addrspace(1) %out, i32 2
  %c = atomicrmw fadd ptr addrspace(1) %p2, <2 x bfloat> <bfloat 1.0, bfloat 0xR4000> monotonic ; expect: 0x41004080
  %p3 = getelementptr i32, ptr addrspace(1) %out, i32 3
  %d = atomicrmw add ptr addrspace(1) %p3, i32 5 monotonic
  fence syncscope("workgroup") seq_cst
  %e = atomicrmw usub_cond ptr addrspace(1) %p3, i32 7 monotonic ; expect: 6
  %p4 = getelementptr i32, ptr addrspace(1) %out, i32 4
  %tried = cmpxchg weak ptr addrspace(1) %p4, i32 0, i32 77 release acquire, align 4 ; expect: 77
  %won = extractvalue { i32, i1 } %tried, 1
  %wins = zext i1 %won to i8
  %byte = getelementptr i8, ptr addrspace(1) %out, i32 21
  %f = atomicrmw add ptr addrspace(1) %byte, i8 %wins monotonic ; expect: 0x100
  %p6 = getelementptr i32, ptr addrspace(1) %out, i32 6
  %number = uitofp i32 %id to float
  %g = atomicrmw fmaximum ptr addrspace(1) %p6, float %number monotonic ; expect: 3.0
  %p7 = getelementptr i32, ptr addrspace(1) %out, i32 7
  %seen = load atomic float, ptr addrspace(1) %p6 acquire, align 4
  store atomic float %seen, ptr addrspace(1) %p7 syncscope("wavefront-one-as") release, align 4 ; expect: 3.0
  ret void
}
