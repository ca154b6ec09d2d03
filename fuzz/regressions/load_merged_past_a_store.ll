; case gpu=gfx1030 opt=2 workgroups=1 size=1 seed=4294967295 registers=29,23 agprs=0
; Our compiler gets this after `opt -O2`.
target triple = "amdgcn-amd-amdhsa"

@dynamic = external addrspace(3) global [0 x i32], align 16
@variable1 = internal addrspace(3) global [1 x [64 x i8]] undef, align 16
@variable2 = internal addrspace(4) constant [8 x i64] [i64 -1, i64 -1, i64 -1, i64 -1, i64 -1, i64 -1, i64 -1, i64 -1], align 16
define amdgpu_kernel void @kernel(ptr addrspace(1) %outputs, ptr addrspace(1) %first, ptr addrspace(1) %second, ptr addrspace(1) %begin, ptr addrspace(1) %end, ptr addrspace(1) %counters, ptr addrspace(1) %stash, ptr addrspace(1) %inputs, i32 %zero, i32 %word, i64 %long, i16 %short) {
b0:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %group.start = mul i32 %group, 1
  %item = add i32 %group.start, %id
  %output.row = getelementptr [1024 x i8], ptr addrspace(1) %outputs, i32 %item
  %input.row = getelementptr [256 x i8], ptr addrspace(1) %inputs, i32 %item
  %v1 = getelementptr [128 x i8], ptr addrspace(1) %first, i32 %item
  %v2 = getelementptr [128 x i8], ptr addrspace(1) %second, i32 %item
  %v3 = getelementptr [64 x i8], ptr addrspace(3) @dynamic, i32 %id
  call void @llvm.memcpy.p3.p1.i64(ptr addrspace(3) align 16 %v3, ptr addrspace(1) align 16 %input.row, i64 64, i1 false)
  %v4 = getelementptr [64 x i8], ptr addrspace(3) @variable1, i32 %id
  call void @llvm.memcpy.p3.p1.i64(ptr addrspace(3) align 16 %v4, ptr addrspace(1) align 16 %input.row, i64 64, i1 false)
  %v5 = add i32 %zero, 2
  %v6 = sub i32 0, %v5
  %v7 = getelementptr [8 x i8], ptr addrspace(3) %v4, i32 %v6
  %v8 = getelementptr [8 x i8], ptr addrspace(3) %v7, i32 2
  %v9 = add i32 %zero, 1
  %v10 = sub i32 1, %v9
  %v11 = add i32 %v10, 1
  %v12 = getelementptr [8 x i8], ptr addrspace(3) %v3, i32 %v11
  %v13 = load i64, ptr addrspace(3) %v12, align 8
  %v14 = xor i64 -1, %v13
  store i64 %v14, ptr addrspace(3) %v8, align 1
  %v15 = getelementptr i8, ptr addrspace(3) %v8, i32 %zero
  store i64 -1, ptr addrspace(3) %v15, align 8
  %v16 = load i64, ptr addrspace(3) %v8, align 8
  store i64 %v16, ptr addrspace(1) %output.row, align 8
  %v17 = getelementptr [64 x i8], ptr addrspace(3) @dynamic, i32 %id
  %v18 = getelementptr i8, ptr addrspace(1) %output.row, i64 64
  call void @llvm.memmove.p1.p3.i64(ptr addrspace(1) align 16 %v18, ptr addrspace(3) align 16 %v17, i64 64, i1 false)
  %v19 = getelementptr [64 x i8], ptr addrspace(3) @variable1, i32 %id
  %v20 = getelementptr i8, ptr addrspace(1) %output.row, i64 128
  call void @llvm.memmove.p1.p3.i64(ptr addrspace(1) align 16 %v20, ptr addrspace(3) align 16 %v19, i64 64, i1 false)
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare i32 @llvm.amdgcn.workgroup.id.x()
declare void @llvm.amdgcn.s.barrier()

!0 = !{}
