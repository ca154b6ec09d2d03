; memset, memcpy and memmove: short and long, of known and unknown length, and overlapping.
define internal void @spoil(ptr addrspace(5) byval([2 x i32]) %copy) {
  store i32 -1, ptr addrspace(5) %copy
  ret void
}

define amdgpu_kernel void @main(ptr addrspace(1) %out, i32 %one) {
  %big = alloca [700 x i8], align 4, addrspace(5)
  %pair = alloca [2 x i32], addrspace(5)
  call void @llvm.memset.p5.i32(ptr addrspace(5) align 4 %big, i8 17, i32 699, i1 false)
  %end = getelementptr i8, ptr addrspace(5) %big, i32 680
  %nineteen = add i32 %one, 18
  call void @llvm.memcpy.p1.p5.i32(ptr addrspace(1) %out, ptr addrspace(5) %end, i32 %nineteen, i1 false)
  ; expect: 0x11111111 0x11111111 0x11111111 0x11111111 0x00111111

  %up = getelementptr i32, ptr addrspace(1) %out, i32 5
  store i64 u0x0807060504030201, ptr addrspace(1) %up, align 4
  %up.1 = getelementptr i8, ptr addrspace(1) %up, i32 1
  %six = add i32 %one, 5
  call void @llvm.memmove.p1.p1.i32(ptr addrspace(1) %up.1, ptr addrspace(1) %up, i32 %six, i1 false)
  ; expect: 0x03020101 0x08060504

  %down = getelementptr i32, ptr addrspace(1) %out, i32 7
  store i64 u0x0807060504030201, ptr addrspace(1) %down, align 4
  %down.1 = getelementptr i8, ptr addrspace(1) %down, i32 1
  call void @llvm.memmove.p1.p1.i32(ptr addrspace(1) %down, ptr addrspace(1) %down.1, i32 %six, i1 false)
  call void @llvm.memmove.p1.p1.i64(ptr addrspace(1) %down.1, ptr addrspace(1) %down, i64 3, i1 false)
  %none = sub i32 %one, 1
  call void @llvm.memset.p1.i32(ptr addrspace(1) %down, i8 9, i32 %none, i1 false)
  ; expect: 0x04030202 0x08070706

  store [2 x i32] [i32 5, i32 6], ptr addrspace(5) %pair
  call void @spoil(ptr addrspace(5) byval([2 x i32]) %pair)
  %kept = load i32, ptr addrspace(5) %pair
  call void @put(ptr addrspace(1) %out, i32 9, i32 %kept) ; expect: 5
  ret void
}

define internal void @put(ptr addrspace(1) %out, i32 %index, i32 %word) alwaysinline {
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %index
  store i32 %word, ptr addrspace(1) %slot
  ret void
}
