define amdgpu_kernel void @scale(ptr addrspace(1) %values, float %by) {
  %index = call i32 @llvm.amdgcn.workitem.id.x()
  %address = getelementptr float, ptr addrspace(1) %values, i32 %index
  %value = load float, ptr addrspace(1) %address
  %scaled = fmul float %value, %by
  store float %scaled, ptr addrspace(1) %address
  ret void
}
