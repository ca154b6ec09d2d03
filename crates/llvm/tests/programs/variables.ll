; Initialisers: padding, strings, floats, vectors, and addresses of other variables.
%entry = type { i8, float, [2 x i16] }

@text = private addrspace(4) constant [4 x i8] c"a\\\0A\FF"
@entries = internal addrspace(4) constant [2 x %entry] [%entry zeroinitializer, %entry { i8 1, float 2.5, [2 x i16] [i16 -1, i16 2] }]
@halves = internal addrspace(4) constant <2 x half> splat (half 0xH3C00)
@counter = protected addrspace(1) global i32 40
@links = internal addrspace(4) constant [2 x ptr] [ptr null, ptr addrspacecast (ptr addrspace(4) getelementptr (%entry, ptr addrspace(4) @entries, i32 1, i32 2) to ptr)]

define amdgpu_kernel void @main(ptr addrspace(1) %out, i32 %one) {
  %a = load volatile i32, ptr addrspace(4) @text, align 1
  call void @put(ptr addrspace(1) %out, i32 0, i32 %a) ; expect: 0xff0a5c61
  %field = getelementptr [2 x %entry], ptr addrspace(4) @entries, i32 0, i32 %one, i32 1
  %b = load i32, ptr addrspace(4) %field
  call void @put(ptr addrspace(1) %out, i32 1, i32 %b) ; expect: 2.5
  %c = load volatile i32, ptr addrspace(4) @halves
  call void @put(ptr addrspace(1) %out, i32 2, i32 %c) ; expect: 0x3c003c00
  %link = getelementptr ptr, ptr addrspace(4) @links, i32 %one
  %target = load ptr, ptr addrspace(4) %link
  %d = load i32, ptr %target
  call void @put(ptr addrspace(1) %out, i32 3, i32 %d) ; expect: 0x0002ffff
  atomicrmw add ptr addrspace(1) @counter, i32 2 syncscope("agent") seq_cst
  %e = load i32, ptr addrspace(1) @counter
  call void @put(ptr addrspace(1) %out, i32 4, i32 %e) ; expect: 42
  ret void
}

define internal void @put(ptr addrspace(1) %out, i32 %index, i32 %word) alwaysinline {
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %index
  store i32 %word, ptr addrspace(1) %slot
  ret void
}
