; 2^160 - 1 squared, its digits, a bit-field of a 152-bit struct, and a constant in memory.
; expect: 1 0 0 0 0 -2 -1 -1 -1 -1
; expect: 5 1 0x15555555 0x04030201 7
@table = addrspace(4) constant { i8, i136 } { i8 1, i136 u0x704030201000000000000000000000000 }

define internal i320 @square(i320 %x) {
  %product = mul i320 %x, %x
  ret i320 %product
}

define amdgpu_kernel void @main(ptr addrspace(1) %out, i32 %one) {
entry:
  %negative = sub i32 0, %one
  %ones = sext i32 %negative to i160
  %long = zext i160 %ones to i320
  %square = call i320 @square(i320 %long)
  store i320 %square, ptr addrspace(1) %out
  br label %digits

digits:
  %rest = phi i160 [ %ones, %entry ], [ %tenth, %digits ]
  %tenth = udiv i160 %rest, 1000000000000
  %goes_on = icmp ne i160 %tenth, 0
  br i1 %goes_on, label %digits, label %end

end:
  %last = urem i160 %ones, 10
  %r0 = trunc i160 %last to i32
  %r1 = trunc i160 %rest to i32
  %struct = load i152, ptr addrspace(1) %out
  %pattern = or i152 %struct, u0x55555555555555555555555555555555555554
  %lowered = lshr i152 %pattern, 90
  %word = trunc i152 %lowered to i32
  %r2 = and i32 %word, 1073741823
  %stored = load i136, ptr addrspace(4) getelementptr (i8, ptr addrspace(4) @table, i32 8)
  %top = lshr i136 %stored, 96
  %r3 = trunc i136 %top to i64
  %p0 = getelementptr i32, ptr addrspace(1) %out, i32 10
  %v0 = insertvalue <{ i32, i32, i32, i64 }> poison, i32 %r0, 0
  %v1 = insertvalue <{ i32, i32, i32, i64 }> %v0, i32 %r1, 1
  %v2 = insertvalue <{ i32, i32, i32, i64 }> %v1, i32 %r2, 2
  %v3 = insertvalue <{ i32, i32, i32, i64 }> %v2, i64 %r3, 3
  store <{ i32, i32, i32, i64 }> %v3, ptr addrspace(1) %p0
  ret void
}
