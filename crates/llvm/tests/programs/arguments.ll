; Arguments of every shape lie where LLVM puts them.
; argument: 1
; argument: 1 0 2 0 3 0 0 0
; argument: 0xfe 0xff 0xff 0xaa
; argument: 7 0 0 0 0 0 0 0 8 0 0 0 9 0 0 0
; argument: 5 6 0 0 0
; argument: 0x0d
; argument: 1 0 0 0 0 0 0 0 0 0 0 0 4 0 0 0
; argument: 10 0 0 0 11 0 0 0 12 0 0 0
define amdgpu_kernel void @main(ptr addrspace(1) %out, i32 %one, i1 %flag, <3 x i16> %shorts, i24 %odd,
    { i8, i64 } %padded, <{ i8, i32 }> %packed, <4 x i1> %bits, i128 %wide,
    ptr addrspace(4) byref([3 x i32]) align 16 %table) {
  %a = sext i1 %flag to i32
  call void @put(ptr addrspace(1) %out, i32 0, i32 %a) ; expect: -1
  %last = extractelement <3 x i16> %shorts, i32 2
  %b = zext i16 %last to i32
  call void @put(ptr addrspace(1) %out, i32 1, i32 %b) ; expect: 3
  %c = sext i24 %odd to i32
  call void @put(ptr addrspace(1) %out, i32 2, i32 %c) ; expect: -2
  %long = extractvalue { i8, i64 } %padded, 1
  %high = lshr i64 %long, 32
  %d = trunc i64 %high to i32
  call void @put(ptr addrspace(1) %out, i32 3, i32 %d) ; expect: 9
  %e = extractvalue <{ i8, i32 }> %packed, 1
  call void @put(ptr addrspace(1) %out, i32 4, i32 %e) ; expect: 6
  %bytes = zext <4 x i1> %bits to <4 x i8>
  %f = bitcast <4 x i8> %bytes to i32
  call void @put(ptr addrspace(1) %out, i32 5, i32 %f) ; expect: 0x01010001
  %top = lshr i128 %wide, 96
  %g = trunc i128 %top to i32
  call void @put(ptr addrspace(1) %out, i32 6, i32 %g) ; expect: 4
  %entry = getelementptr i32, ptr addrspace(4) %table, i32 %one
  %h = load i32, ptr addrspace(4) %entry
  call void @put(ptr addrspace(1) %out, i32 7, i32 %h) ; expect: 11
  ret void
}

define internal void @put(ptr addrspace(1) %out, i32 %index, i32 %word) alwaysinline {
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %index
  store i32 %word, ptr addrspace(1) %slot
  ret void
}
