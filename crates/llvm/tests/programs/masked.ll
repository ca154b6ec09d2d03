; Masked accesses, in both signatures. Elements that are left out lie past the buffer's end.

define amdgpu_kernel void @main(ptr addrspace(1) %out, i32 %one) {
  %ones = insertelement <4 x i32> poison, i32 %one, i32 0
  %splat = shufflevector <4 x i32> %ones, <4 x i32> poison, <4 x i32> zeroinitializer
  %low = icmp ule <4 x i32> <i32 0, i32 1, i32 2, i32 3>, %splat
  %odd = icmp eq <4 x i32> <i32 0, i32 1, i32 0, i32 1>, %splat
  %yes = icmp eq i32 %one, 1
  %first = insertelement <4 x i1> poison, i1 %yes, i32 0
  %all = shufflevector <4 x i1> %first, <4 x i1> poison, <4 x i32> zeroinitializer
  call void @llvm.masked.store.v4i32.p1(<4 x i32> <i32 1, i32 2, i32 3, i32 4>, ptr addrspace(1) align 4 %out, <4 x i1> %all)
; expect: 1 2 3 4

  %at4 = getelementptr i32, ptr addrspace(1) %out, i32 4
  %some = call <4 x i32> @llvm.masked.load.v4i32.p1(ptr addrspace(1) align 4 %out, <4 x i1> %odd, <4 x i32> splat (i32 9))
  call void @llvm.masked.store.v4i32.p1(<4 x i32> %some, ptr addrspace(1) align 4 %at4, <4 x i1> <i1 true, i1 true, i1 false, i1 true>)
; expect: 9 2 0 4

  %at8 = getelementptr i32, ptr addrspace(1) %out, i32 8
  %bytes = call <4 x i8> @llvm.masked.load.v4i8.p1(ptr addrspace(1) %at4, i32 1, <4 x i1> %low, <4 x i8> splat (i8 7))
  store <4 x i8> %bytes, ptr addrspace(1) %at8
; expect: 0x07070009

  %sources = getelementptr i32, ptr addrspace(1) %out, <4 x i32> <i32 999, i32 2, i32 -999, i32 0>
  %targets = getelementptr i32, ptr addrspace(1) %out, <4 x i32> <i32 10, i32 9, i32 999, i32 999>
  %gathered = call <4 x i32> @llvm.masked.gather.v4i32.v4p1(<4 x ptr addrspace(1)> align 4 %sources, <4 x i1> %odd, <4 x i32> splat (i32 8))
  call void @llvm.masked.scatter.v4i32.v4p1(<4 x i32> %gathered, <4 x ptr addrspace(1)> %targets, i32 4, <4 x i1> %low)
; expect: 3 8

  %at11 = getelementptr i32, ptr addrspace(1) %out, i32 11
  %at15 = getelementptr i32, ptr addrspace(1) %out, i32 15
  %flat = addrspacecast ptr addrspace(1) %out to ptr
  %spread = call <4 x i32> @llvm.masked.expandload.v4i32(ptr %flat, <4 x i1> %odd, <4 x i32> splat (i32 6))
  store <4 x i32> %spread, ptr addrspace(1) %at11, align 4
; expect: 6 1 6 2
  %flat15 = addrspacecast ptr addrspace(1) %at15 to ptr
  call void @llvm.masked.compressstore.v4i32(<4 x i32> %gathered, ptr %flat15, <4 x i1> %odd)
; expect: 3 1

  %at17 = getelementptr i32, ptr addrspace(1) %out, i32 17
  %edge = call <4 x i32> @llvm.masked.load.v4i32.p1(ptr addrspace(1) align 4 %at17, <4 x i1> %low, <4 x i32> poison)
  %sum = add <4 x i32> %edge, splat (i32 5)
  call void @llvm.masked.store.v4i32.p1(<4 x i32> %sum, ptr addrspace(1) %at17, i32 4, <4 x i1> %low)
; expect: 5 5
  ret void
}
