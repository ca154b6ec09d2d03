; wrong result: outputs byte 0 of work-item 0 starts 0x0, not 0xff
; case gpu=gfx90a opt=2 workgroups=1 size=1 seed=3078239778
target triple = "amdgcn-amd-amdhsa"

@variable0 = weak addrspace(1) global [64 x i8] zeroinitializer, align 16
define amdgpu_kernel void @kernel(ptr addrspace(1) %outputs, ptr addrspace(1) %first, ptr addrspace(1) noalias %second, ptr addrspace(1) align 16 %begin, ptr addrspace(1) noalias %end, ptr addrspace(1) noalias align 16 %counters, ptr addrspace(1) noalias align 16 %stash, ptr addrspace(1) noalias %inputs, i32 %zero, i32 %word, i64 %long, i16 %short) local_unnamed_addr {
b0:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %group.start = mul i32 %group, 1
  %item = add i32 %group.start, %id
  %output.row = getelementptr [1024 x i8], ptr addrspace(1) %outputs, i32 %item
  %input.row = getelementptr [256 x i8], ptr addrspace(1) %inputs, i32 %item
  %v1 = getelementptr inbounds nuw [128 x i8], ptr addrspace(1) %first, i32 %item
  %v2 = getelementptr nusw [128 x i8], ptr addrspace(1) %second, i32 %item
  %v3 = getelementptr inbounds nuw [64 x i8], ptr addrspace(1) @variable0, i32 %item
  %v4 = ptrtoint ptr addrspace(1) %end to i64
  %v5 = ptrtoint ptr addrspace(1) %begin to i64
  %v6 = sub i64 %v4, %v5
  %v7 = sub nuw i64 %v6, 64
  %v8 = getelementptr nusw [1 x i8], ptr addrspace(1) %v3, i64 %v7
  store i8 -1, ptr addrspace(1) %v8, align 1
  %v9 = getelementptr [64 x i8], ptr addrspace(1) @variable0, i32 %item
  call void @llvm.memmove.p1.p1.i64(ptr addrspace(1) align 16 %output.row, ptr addrspace(1) align 16 %v9, i64 64, i1 false)
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare i32 @llvm.amdgcn.workgroup.id.x()
declare void @llvm.amdgcn.s.barrier()

!0 = !{}
