; Dense and sparse switches, phis that swap, aggregates through calls, and blocks out of order.
; lanes: 8
; expect: 99 10 20 10 99 40 99 99
; expect: 0 0 0 1 0 0 0 2
; expect: 12 21 12 21 12 21 12 21
define internal { i32, <2 x i16> } @swap({ i32, <2 x i16> } %pair) {
  %word = extractvalue { i32, <2 x i16> } %pair, 0
  %halves = extractvalue { i32, <2 x i16> } %pair, 1
  %new.word = bitcast <2 x i16> %halves to i32
  %new.halves = bitcast i32 %word to <2 x i16>
  %half.done = insertvalue { i32, <2 x i16> } poison, i32 %new.word, 0
  %done = insertvalue { i32, <2 x i16> } %half.done, <2 x i16> %new.halves, 1
  ret { i32, <2 x i16> } %done
}

define amdgpu_kernel void @main(ptr addrspace(1) %out, i32 %one) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %long = zext i32 %id to i64
  %far = icmp eq i32 %id, 7
  %selector = select i1 %far, i64 4294967298, i64 %long
  switch i64 %selector, label %dense [
    i64 1, label %ten
    i64 2, label %twenty
    i64 3, label %ten
    i64 5, label %"for ty"
  ]
exit:
  %left = extractvalue { i32, <2 x i16> } %pair, 0
  %tens = mul i32 %left, 10
  %digits = add i32 %tens, %right
  %third = add i32 %id, 16
  call void @put(ptr addrspace(1) %out, i32 %third, i32 %digits)
  ret void
ten:
  br label %dense
twenty:
  br label %dense
"for ty":
  br label %dense
dense:
  %chosen = phi i32 [ 99, %0 ], [ 10, %ten ], [ 20, %twenty ], [ 40, %"for ty" ], [ poison, %dead ]
  call void @put(ptr addrspace(1) %out, i32 %id, i32 %chosen)
  %byte = trunc i32 %id to i8
  %spread = mul i8 %byte, 50
  switch i8 %spread, label %sparse [ i8 -106, label %three  i8 94, label %seven  i8 1, label %never ]
dead:
  %self = add i32 %self, 1
  br label %dense
never:
  unreachable
three:
  br label %sparse
seven:
  br label %sparse
sparse:
  %found = phi i32 [ 0, %dense ], [ 1, %three ], [ 2, %seven ]
  %second = add i32 %id, 8
  call void @put(ptr addrspace(1) %out, i32 %second, i32 %found)
  br label %loop
loop:
  %pair = phi { i32, <2 x i16> } [ { i32 1, <2 x i16> <i16 2, i16 0> }, %sparse ], [ %swapped, %loop ]
  %right = phi i32 [ 2, %sparse ], [ %other, %loop ]
  %other = phi i32 [ 1, %sparse ], [ %right, %loop ]
  %count = phi i32 [ 0, %sparse ], [ %next, %loop ]
  %swapped = call { i32, <2 x i16> } @swap({ i32, <2 x i16> } %pair)
  %next = add i32 %count, %one
  %again = icmp ule i32 %next, %id
  br i1 %again, label %loop, label %exit
}

define internal void @put(ptr addrspace(1) %out, i32 %index, i32 %word) alwaysinline {
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %index
  store i32 %word, ptr addrspace(1) %slot
  ret void
}
