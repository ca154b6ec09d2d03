; expect: 1111 1
define internal i32 @sum(i32 %first, ...) {
  %list = alloca ptr, addrspace(5)
  %copy = alloca ptr, addrspace(5)
  %flat = addrspacecast ptr addrspace(5) %list to ptr
  %again = addrspacecast ptr addrspace(5) %copy to ptr
  call void @llvm.va_start.p0(ptr %flat)
  %start = load ptr, ptr %flat
  %ten = load i32, ptr %start
  %next = getelementptr i8, ptr %start, i32 4
  store ptr %next, ptr %flat
  call void @llvm.va_copy.p0(ptr %again, ptr %flat)
  %rest = load ptr, ptr %again
  %double = load double, ptr %rest, align 4
  %last = getelementptr i8, ptr %rest, i32 8
  %long = load i64, ptr %last, align 4
  call void @llvm.va_end.p0(ptr %flat)
  %hundred = fptosi double %double to i32
  %thousand = trunc i64 %long to i32
  %a = add i32 %first, %ten
  %b = add i32 %hundred, %thousand
  %sum = add i32 %a, %b
  ret i32 %sum
}

define amdgpu_kernel void @main(ptr addrspace(1) %out, i32 %one) {
  %sum = call i32 (i32, ...) @sum(i32 %one, i32 10, double 100.0, i64 1000)
  %v0 = insertelement <2 x i32> <i32 0, i32 1>, i32 %sum, i32 0
  store <2 x i32> %v0, ptr addrspace(1) %out
  ret void
}
