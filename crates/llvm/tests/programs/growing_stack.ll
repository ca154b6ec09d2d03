; Each trip's `alloca` is a new node of a list, which calls must leave alone. Restoring frees the rest.
; lanes: 3
; expect: 0 1 3
define internal void @scribble(i32 %count) noinline {
  %bytes = alloca i8, i32 %count, addrspace(5)
  call void @llvm.memset.p5.i32(ptr addrspace(5) %bytes, i8 -1, i32 %count, i1 true)
  ret void
}

define amdgpu_kernel void @main(ptr addrspace(1) %out, i32 %one) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  br label %push
push:
  %i = phi i32 [ 0, %entry ], [ %next, %push ]
  %head = phi ptr addrspace(5) [ poison, %entry ], [ %node, %push ]
  %node = alloca { ptr addrspace(5), i32 }, align 8, addrspace(5)
  %value = getelementptr i8, ptr addrspace(5) %node, i32 4
  store ptr addrspace(5) %head, ptr addrspace(5) %node
  store i32 %i, ptr addrspace(5) %value
  call void @scribble(i32 40)
  %next = add i32 %i, %one
  %again = icmp ule i32 %next, %id
  br i1 %again, label %push, label %churn
churn:
  %trip = phi i32 [ 0, %push ], [ %trips, %churn ]
  %mark = call ptr addrspace(5) @llvm.stacksave.p5()
  %page = alloca [1024 x i8], i32 %one, addrspace(5)
  store volatile i32 -1, ptr addrspace(5) %page
  call void @llvm.stackrestore.p5(ptr addrspace(5) %mark)
  %trips = add i32 %trip, 1
  %more = icmp ult i32 %trips, 100
  br i1 %more, label %churn, label %walk
walk:
  %at = phi ptr addrspace(5) [ %node, %churn ], [ %before, %walk ]
  %total = phi i32 [ 0, %churn ], [ %sum, %walk ]
  %field = getelementptr i8, ptr addrspace(5) %at, i32 4
  %term = load i32, ptr addrspace(5) %field
  %before = load ptr addrspace(5), ptr addrspace(5) %at
  %sum = add i32 %total, %term
  %is_first = icmp eq i32 %term, 0
  br i1 %is_first, label %done, label %walk
done:
  %place = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %sum, ptr addrspace(1) %place
  ret void
}
