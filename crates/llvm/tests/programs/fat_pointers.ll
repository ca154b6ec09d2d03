; Pointers in address space 7, into a buffer of four words.

define internal ptr addrspace(7) @next(ptr addrspace(7) %p) {
  %next = getelementptr inbounds i32, ptr addrspace(7) %p, i64 1
  ret ptr addrspace(7) %next
}

define amdgpu_kernel void @main(ptr addrspace(1) %out, i32 %one) {
entry:
  %slot = alloca ptr addrspace(7), addrspace(5)
  %small = call ptr addrspace(7) @llvm.amdgcn.make.buffer.rsrc.p7.p1(ptr addrspace(1) %out, i16 0, i64 16, i32 822243328)
  %rest = getelementptr i32, ptr addrspace(1) %out, i32 6
  %resource = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %rest, i16 0, i64 1000, i32 822243328)
  %large = addrspacecast ptr addrspace(8) %resource to ptr addrspace(7)
  %six = mul i32 %one, 6
  %end = getelementptr i32, ptr addrspace(7) %small, i32 %six
  br label %loop

loop:
  %p = phi ptr addrspace(7) [ %small, %entry ], [ %next, %loop ]
  %count = phi i32 [ 10, %entry ], [ %more, %loop ]
  store i32 %count, ptr addrspace(7) %p
  %more = add i32 %count, 1
  %next = call ptr addrspace(7) @next(ptr addrspace(7) %p)
  %again = icmp ne ptr addrspace(7) %next, %end
  br i1 %again, label %loop, label %done
; expect: 10 11 12 13 0 0

done:
  %third = getelementptr i8, ptr addrspace(7) %end, i32 -16
  %tail = load <4 x i32>, ptr addrspace(7) %third, align 8
  store <4 x i32> %tail, ptr addrspace(7) %large, align 8
; expect: 12 13 0 0

  %is_one = icmp eq i32 %one, 1
  %fifth = getelementptr i32, ptr addrspace(7) %large, i32 4
  %chosen = select i1 %is_one, ptr addrspace(7) %fifth, ptr addrspace(7) %small
  store volatile ptr addrspace(7) %chosen, ptr addrspace(5) %slot
  %reloaded = load volatile ptr addrspace(7), ptr addrspace(5) %slot
  %offset = ptrtoint ptr addrspace(7) %reloaded to i32
  store volatile i32 %offset, ptr addrspace(7) %reloaded
; expect: 16

  %sixth = getelementptr i32, ptr addrspace(7) %large, i32 5
  call void @llvm.memcpy.p7.p7.i32(ptr addrspace(7) align 4 %sixth, ptr addrspace(7) align 4 %small, i32 12, i1 false)
; expect: 10 11 12

  %ninth = getelementptr i32, ptr addrspace(7) %large, i32 8
  %first = load atomic i32, ptr addrspace(7) %small seq_cst, align 4
  store atomic i32 %first, ptr addrspace(7) %ninth release, align 4
  %pair = cmpxchg ptr addrspace(7) %ninth, i32 10, i32 77 acq_rel monotonic
; expect: 77

  %swapped = extractvalue { i32, i1 } %pair, 1
  %same = icmp eq ptr addrspace(7) %sixth, %large
  %flags = insertelement <2 x i1> poison, i1 %swapped, i32 0
  %both = insertelement <2 x i1> %flags, i1 %same, i32 1
  %words = zext <2 x i1> %both to <2 x i32>
  %last = getelementptr i32, ptr addrspace(1) %out, i32 15
  store <2 x i32> %words, ptr addrspace(1) %last, align 4
; expect: 1 0

  %ones = insertelement <4 x i32> <i32 3, i32 9, i32 0, i32 poison>, i32 %one, i32 3
  %sources = getelementptr i32, ptr addrspace(7) %small, <4 x i32> %ones
  %mask = icmp ne <4 x i32> %ones, zeroinitializer
  %gathered = call <4 x i32> @llvm.masked.gather.v4i32.v4p7(<4 x ptr addrspace(7)> align 4 %sources, <4 x i1> %mask, <4 x i32> splat (i32 5))
  %reversed = getelementptr i32, ptr addrspace(7) %large, <4 x i32> <i32 3, i32 2, i32 1, i32 0>
  %targets = getelementptr i32, <4 x ptr addrspace(7)> %reversed, i32 11
  call void @llvm.masked.scatter.v4i32.v4p7(<4 x i32> %gathered, <4 x ptr addrspace(7)> align 4 %targets, <4 x i1> splat (i1 true))
; expect: 11 5 0 13
  ret void
}
