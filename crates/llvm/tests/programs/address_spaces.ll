; Casts keep null, and a flat pointer reaches whichever memory it came from.
@shared = internal addrspace(3) global [4 x i32] poison

define amdgpu_kernel void @main(ptr addrspace(1) %out, i32 %one) {
  %local = alloca [4 x i32], addrspace(5)
  %cell = alloca ptr addrspace(5), addrspace(5)
  %minus = sub i32 0, %one
  %lds.null = inttoptr i32 %minus to ptr addrspace(3)
  %null = addrspacecast ptr addrspace(3) %lds.null to ptr
  %same = getelementptr inbounds i32, ptr %null, i32 0
  %is.null = icmp eq ptr %same, null
  %a = zext i1 %is.null to i32
  call void @put(ptr addrspace(1) %out, i32 0, i32 %a) ; expect: 1
  %zero = sub i32 %one, 1
  %flat.null = inttoptr i32 %zero to ptr
  %private.null = addrspacecast ptr %flat.null to ptr addrspace(5)
  %b = ptrtoint ptr addrspace(5) %private.null to i32
  call void @put(ptr addrspace(1) %out, i32 1, i32 %b) ; expect: -1

  %yes = icmp eq i32 %one, 1
  %flat.local = addrspacecast ptr addrspace(5) %local to ptr
  %first = select i1 %yes, ptr addrspacecast (ptr addrspace(3) @shared to ptr), ptr %flat.local
  %second = select i1 %yes, ptr %flat.local, ptr %first
  %first.1 = getelementptr inbounds i32, ptr %first, i32 %one
  %second.2 = getelementptr inbounds i32, ptr %second, i32 2
  store i32 21, ptr %first.1
  store i32 22, ptr %second.2
  %c = load i32, ptr addrspace(3) getelementptr (i32, ptr addrspace(3) @shared, i32 1)
  call void @put(ptr addrspace(1) %out, i32 2, i32 %c) ; expect: 21
  %private.2 = addrspacecast ptr %second.2 to ptr addrspace(5)
  store volatile ptr addrspace(5) %private.2, ptr addrspace(5) %cell
  %reloaded = load volatile ptr addrspace(5), ptr addrspace(5) %cell
  %d = load i32, ptr addrspace(5) %reloaded
  call void @put(ptr addrspace(1) %out, i32 3, i32 %d) ; expect: 22
  %in.lds = call i1 @llvm.amdgcn.is.shared(ptr %first)
  %on.stack = call i1 @llvm.amdgcn.is.private(ptr %first)
  %e = select i1 %in.lds, i32 1, i32 0
  %f = select i1 %on.stack, i32 9, i32 %e
  call void @put(ptr addrspace(1) %out, i32 4, i32 %f) ; expect: 1

  ; An index that wraps in 32 bits must wrap before it is extended.
  %most = add i32 %one, 2147483646
  %wrapped = add i32 %most, 1
  %below = getelementptr i8, ptr addrspace(1) %out, i32 %wrapped
  %back = getelementptr i8, ptr addrspace(1) %below, i64 2147483668
  store i32 23, ptr addrspace(1) %back ; expect: 23

  %slots = getelementptr i32, ptr addrspace(1) %out, <2 x i32> <i32 7, i32 6>
  %slot = extractelement <2 x ptr addrspace(1)> %slots, i32 %one
  %size = call i32 @llvm.amdgcn.groupstaticsize()
  store i32 %size, ptr addrspace(1) %slot ; expect: 16 0
  ret void
}

define internal void @put(ptr addrspace(1) %out, i32 %index, i32 %word) alwaysinline {
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %index
  store i32 %word, ptr addrspace(1) %slot
  ret void
}
