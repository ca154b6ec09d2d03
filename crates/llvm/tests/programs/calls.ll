; Recursion to a different depth in each lane, a table of functions, and more arguments than registers.
; lanes: 3
; expect: 5 1 21 8 -2 22 13 9 23
@table = internal addrspace(4) constant [3 x ptr] [ptr @same, ptr @negated, ptr @squared]

define internal i32 @fibonacci(i32 %n) {
  %small = icmp ult i32 %n, 2
  br i1 %small, label %done, label %split
split:
  %one = sub i32 %n, 1
  %two = sub i32 %n, 2
  %a = call i32 @fibonacci(i32 %one)
  %b = call i32 @fibonacci(i32 %two)
  %sum = add i32 %a, %b
  ret i32 %sum
done:
  ret i32 %n
}

define internal i32 @same(i32 %x) {
  ret i32 %x
}

define internal i32 @negated(i32 %x) {
  %y = sub i32 0, %x
  ret i32 %y
}

define internal i32 @squared(i32 %x) {
  %y = mul i32 %x, %x
  ret i32 %y
}

define internal [48 x i32] @last_first([48 x i32] %all, ptr %addend) noinline {
  %last = extractvalue [48 x i32] %all, 47
  %more = load i32, ptr %addend
  %sum = add i32 %last, %more
  %changed = insertvalue [48 x i32] %all, i32 %sum, 40
  ret [48 x i32] %changed
}

define amdgpu_kernel void @main(ptr addrspace(1) %out, i32 %one) {
  %slot = alloca i32, addrspace(5)
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %row = getelementptr [3 x i32], ptr addrspace(1) %out, i32 %id
  %n = add i32 %id, 5
  %number = call i32 @fibonacci(i32 %n)
  store i32 %number, ptr addrspace(1) %row

  %entry = getelementptr ptr, ptr addrspace(4) @table, i32 %id
  %function = load ptr, ptr addrspace(4) %entry
  %x = add i32 %id, %one
  %y = call i32 %function(i32 %x)
  %second = getelementptr i32, ptr addrspace(1) %row, i32 1
  store i32 %y, ptr addrspace(1) %second

  store i32 20, ptr addrspace(5) %slot
  %addend = addrspacecast ptr addrspace(5) %slot to ptr
  %all = insertvalue [48 x i32] zeroinitializer, i32 %x, 47
  %changed = call [48 x i32] @last_first([48 x i32] %all, ptr %addend)
  %z = extractvalue [48 x i32] %changed, 40
  %third = getelementptr i32, ptr addrspace(1) %row, i32 2
  store i32 %z, ptr addrspace(1) %third
  ret void
}
