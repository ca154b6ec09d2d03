; ModuleID = 'hash_insert.c'
source_filename = "hash_insert.c"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

; Function Attrs: nofree norecurse nounwind memory(argmem: readwrite)
define protected amdgpu_kernel void @hash_insert(i32 noundef %0, ptr addrspace(1) noalias noundef readonly captures(none) %1, ptr addrspace(1) noalias noundef captures(none) %2, ptr addrspace(1) noalias noundef captures(none) %3) local_unnamed_addr #0 {
  %5 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %6 = tail call align 8 dereferenceable(256) ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %7 = getelementptr inbounds nuw i8, ptr addrspace(4) %6, i64 12
  %8 = load i16, ptr addrspace(4) %7, align 4, !range !7, !invariant.load !8, !noundef !8
  %9 = zext nneg i16 %8 to i32
  %10 = mul nsw i32 %5, %9
  %11 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %12 = add nsw i32 %10, %11
  %13 = sext i32 %12 to i64
  %14 = getelementptr inbounds i64, ptr addrspace(1) %1, i64 %13
  %15 = load i64, ptr addrspace(1) %14, align 8, !tbaa !9, !amdgpu.noclobber !8
  %16 = lshr i64 %15, 30
  %17 = xor i64 %16, %15
  %18 = mul i64 %17, -4658895280553007687
  %19 = lshr i64 %18, 27
  %20 = xor i64 %19, %18
  %21 = mul i64 %20, -7723592293110705685
  %22 = lshr i64 %21, 31
  %23 = xor i64 %22, %21
  %24 = trunc i64 %23 to i32
  %25 = and i32 %0, %24
  %26 = zext i32 %25 to i64
  %27 = getelementptr inbounds nuw i64, ptr addrspace(1) %2, i64 %26
  %28 = cmpxchg ptr addrspace(1) %27, i64 0, i64 %15 syncscope("agent") monotonic monotonic, align 8
  %29 = extractvalue { i64, i1 } %28, 1
  br i1 %29, label %42, label %37

30:                                               ; preds = %37
  %31 = add i32 %39, 1
  %32 = and i32 %31, %0
  %33 = zext i32 %32 to i64
  %34 = getelementptr inbounds nuw i64, ptr addrspace(1) %2, i64 %33
  %35 = cmpxchg ptr addrspace(1) %34, i64 0, i64 %15 syncscope("agent") monotonic monotonic, align 8
  %36 = extractvalue { i64, i1 } %35, 1
  br i1 %36, label %42, label %37

37:                                               ; preds = %4, %30
  %38 = phi { i64, i1 } [ %35, %30 ], [ %28, %4 ]
  %39 = phi i32 [ %31, %30 ], [ %24, %4 ]
  %40 = extractvalue { i64, i1 } %38, 0
  %41 = icmp eq i64 %40, %15
  br i1 %41, label %44, label %30

42:                                               ; preds = %30, %4
  %43 = atomicrmw add ptr addrspace(1) %3, i32 1 syncscope("agent") monotonic, align 4, !amdgpu.no.fine.grained.memory !8, !amdgpu.no.remote.memory !8
  br label %44

44:                                               ; preds = %37, %42
  ret void
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.x() #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef align 4 ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr() #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #1

attributes #0 = { nofree norecurse nounwind memory(argmem: readwrite) "amdgpu-flat-work-group-size"="1,256" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "no-builtins" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="false" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }

!llvm.module.flags = !{!0, !1, !2}
!llvm.errno.tbaa = !{!3}

!0 = !{i32 1, !"amdhsa_code_object_version", i32 500}
!1 = !{i32 1, !"wchar_size", i32 4}
!2 = !{i32 8, !"PIC Level", i32 2}
!3 = !{!4, !4, i64 0}
!4 = !{!"int", !5, i64 0}
!5 = !{!"omnipotent char", !6, i64 0}
!6 = !{!"Simple C/C++ TBAA"}
!7 = !{i16 1, i16 1025}
!8 = !{}
!9 = !{!10, !10, i64 0}
!10 = !{!"long long", !5, i64 0}
