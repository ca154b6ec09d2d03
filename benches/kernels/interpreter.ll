; ModuleID = 'interpreter.c'
source_filename = "interpreter.c"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: readwrite)
define protected amdgpu_kernel void @interpreter(i32 noundef %0, ptr addrspace(1) noalias noundef readonly captures(none) %1, ptr addrspace(1) noalias noundef readonly captures(none) %2, ptr addrspace(1) noalias noundef writeonly captures(none) %3) local_unnamed_addr #0 {
  %5 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %6 = tail call align 8 dereferenceable(256) ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %7 = getelementptr inbounds nuw i8, ptr addrspace(4) %6, i64 12
  %8 = load i16, ptr addrspace(4) %7, align 4, !range !7, !invariant.load !8, !noundef !8
  %9 = zext nneg i16 %8 to i32
  %10 = mul nsw i32 %5, %9
  %11 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %12 = add nsw i32 %10, %11
  %13 = mul nsw i32 %12, %0
  %14 = add nsw i32 %13, %0
  %15 = icmp sgt i32 %0, 0
  br i1 %15, label %16, label %57

16:                                               ; preds = %4, %49
  %17 = phi i32 [ %53, %49 ], [ %12, %4 ]
  %18 = phi i32 [ %52, %49 ], [ 1, %4 ]
  %19 = phi i32 [ %54, %49 ], [ %13, %4 ]
  %20 = sext i32 %19 to i64
  %21 = getelementptr inbounds i16, ptr addrspace(1) %2, i64 %20
  %22 = load i16, ptr addrspace(1) %21, align 2, !tbaa !9, !amdgpu.noclobber !8
  %23 = sext i16 %22 to i32
  %24 = getelementptr inbounds i8, ptr addrspace(1) %1, i64 %20
  %25 = load i8, ptr addrspace(1) %24, align 1, !tbaa !11, !amdgpu.noclobber !8
  switch i8 %25, label %49 [
    i8 0, label %26
    i8 1, label %28
    i8 2, label %30
    i8 3, label %32
    i8 4, label %34
    i8 5, label %38
    i8 6, label %39
    i8 7, label %42
    i8 8, label %45
  ]

26:                                               ; preds = %16
  %27 = add i32 %17, %23
  br label %49

28:                                               ; preds = %16
  %29 = mul i32 %17, %23
  br label %49

30:                                               ; preds = %16
  %31 = xor i32 %17, %18
  br label %49

32:                                               ; preds = %16
  %33 = tail call i32 @llvm.fshl.i32(i32 %17, i32 %17, i32 %23)
  br label %49

34:                                               ; preds = %16
  %35 = and i32 %23, 14
  %36 = or disjoint i32 %35, 1
  %37 = udiv i32 %17, %36
  br label %49

38:                                               ; preds = %16
  br label %49

39:                                               ; preds = %16
  %40 = tail call range(i32 0, 33) i32 @llvm.ctpop.i32(i32 %17)
  %41 = add i32 %40, %18
  br label %49

42:                                               ; preds = %16
  %43 = and i32 %17, 1
  %44 = add nsw i32 %43, %19
  br label %49

45:                                               ; preds = %16
  %46 = xor i32 %17, %23
  %47 = and i32 %46, 7
  %48 = icmp ne i32 %47, 0
  br label %49

49:                                               ; preds = %45, %26, %28, %30, %32, %34, %38, %39, %42, %16
  %50 = phi i32 [ %19, %45 ], [ %19, %16 ], [ %19, %26 ], [ %19, %28 ], [ %19, %30 ], [ %19, %32 ], [ %19, %34 ], [ %19, %38 ], [ %19, %39 ], [ %44, %42 ]
  %51 = phi i1 [ %48, %45 ], [ true, %16 ], [ true, %26 ], [ true, %28 ], [ true, %30 ], [ true, %32 ], [ true, %34 ], [ true, %38 ], [ true, %39 ], [ true, %42 ]
  %52 = phi i32 [ %18, %45 ], [ %18, %16 ], [ %18, %26 ], [ %18, %28 ], [ %18, %30 ], [ %18, %32 ], [ %18, %34 ], [ %17, %38 ], [ %41, %39 ], [ %18, %42 ]
  %53 = phi i32 [ %17, %45 ], [ %17, %16 ], [ %27, %26 ], [ %29, %28 ], [ %31, %30 ], [ %33, %32 ], [ %37, %34 ], [ %18, %38 ], [ %17, %39 ], [ %17, %42 ]
  %54 = add nsw i32 %50, 1
  %55 = icmp slt i32 %54, %14
  %56 = select i1 %51, i1 %55, i1 false
  br i1 %56, label %16, label %57, !llvm.loop !12

57:                                               ; preds = %49, %4
  %58 = phi i32 [ 1, %4 ], [ %52, %49 ]
  %59 = phi i32 [ %12, %4 ], [ %53, %49 ]
  %60 = add i32 %59, %58
  %61 = sext i32 %12 to i64
  %62 = getelementptr inbounds i32, ptr addrspace(1) %3, i64 %61
  store i32 %60, ptr addrspace(1) %62, align 4, !tbaa !3
  ret void
}

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.fshl.i32(i32, i32, i32) #1

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.ctpop.i32(i32) #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.x() #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef align 4 ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr() #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #2

attributes #0 = { nofree norecurse nosync nounwind memory(argmem: readwrite) "amdgpu-flat-work-group-size"="1,64" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "no-builtins" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="false" }
attributes #1 = { mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #2 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }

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
!10 = !{!"short", !5, i64 0}
!11 = !{!5, !5, i64 0}
!12 = distinct !{!12, !13}
!13 = !{!"llvm.loop.mustprogress"}
