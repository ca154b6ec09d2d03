; ModuleID = 'edit_distance.c'
source_filename = "edit_distance.c"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: readwrite)
define protected amdgpu_kernel void @edit_distance(i32 noundef %0, ptr addrspace(1) noalias noundef readonly captures(none) %1, ptr addrspace(1) noalias noundef readonly captures(none) %2, ptr addrspace(1) noalias noundef readonly captures(none) %3, ptr addrspace(1) noalias noundef writeonly captures(none) %4) local_unnamed_addr #0 {
  %6 = alloca [256 x i32], align 4, addrspace(5)
  %7 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %8 = tail call align 8 dereferenceable(256) ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %9 = getelementptr inbounds nuw i8, ptr addrspace(4) %8, i64 12
  %10 = load i16, ptr addrspace(4) %9, align 4, !range !7, !invariant.load !8, !noundef !8
  %11 = zext nneg i16 %10 to i32
  %12 = mul nsw i32 %7, %11
  %13 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %14 = add nsw i32 %12, %13
  call void @llvm.lifetime.start.p5(ptr addrspace(5) %6) #4
  %15 = icmp slt i32 %0, 0
  br i1 %15, label %16, label %26

16:                                               ; preds = %26, %5
  %17 = sext i32 %14 to i64
  %18 = getelementptr inbounds i32, ptr addrspace(1) %2, i64 %17
  %19 = load <2 x i32>, ptr addrspace(1) %18, align 4, !tbaa !3
  %20 = extractelement <2 x i32> %19, i64 0
  %21 = extractelement <2 x i32> %19, i64 1
  %22 = icmp slt i32 %20, %21
  br i1 %22, label %23, label %32

23:                                               ; preds = %16
  %24 = load i32, ptr addrspace(5) %6, align 4
  %25 = icmp slt i32 %0, 1
  br label %36

26:                                               ; preds = %5, %26
  %27 = phi i32 [ %29, %26 ], [ 0, %5 ]
  %28 = getelementptr inbounds nuw i32, ptr addrspace(5) %6, i32 %27
  store i32 %27, ptr addrspace(5) %28, align 4, !tbaa !3
  %29 = add nuw i32 %27, 1
  %30 = icmp eq i32 %27, %0
  br i1 %30, label %16, label %26, !llvm.loop !9

31:                                               ; preds = %44
  store i32 %39, ptr addrspace(5) %6, align 4, !tbaa !3
  br label %32

32:                                               ; preds = %31, %16
  %33 = getelementptr inbounds i32, ptr addrspace(5) %6, i32 %0
  %34 = load i32, ptr addrspace(5) %33, align 4, !tbaa !3
  %35 = getelementptr inbounds i32, ptr addrspace(1) %4, i64 %17
  store i32 %34, ptr addrspace(1) %35, align 4, !tbaa !3
  call void @llvm.lifetime.end.p5(ptr addrspace(5) %6) #4
  ret void

36:                                               ; preds = %23, %44
  %37 = phi i32 [ %20, %23 ], [ %45, %44 ]
  %38 = phi i32 [ %24, %23 ], [ %39, %44 ]
  %39 = add nsw i32 %38, 1
  br i1 %25, label %44, label %40

40:                                               ; preds = %36
  %41 = sext i32 %37 to i64
  %42 = getelementptr inbounds i8, ptr addrspace(1) %3, i64 %41
  %43 = load i8, ptr addrspace(1) %42, align 1, !tbaa !11, !amdgpu.noclobber !8
  br label %47

44:                                               ; preds = %47, %36
  %45 = add nsw i32 %37, 1
  %46 = icmp slt i32 %45, %21
  br i1 %46, label %36, label %31, !llvm.loop !12

47:                                               ; preds = %40, %47
  %48 = phi i32 [ %39, %40 ], [ %62, %47 ]
  %49 = phi i32 [ 1, %40 ], [ %63, %47 ]
  %50 = phi i32 [ %38, %40 ], [ %59, %47 ]
  %51 = sext i32 %49 to i64
  %52 = getelementptr i8, ptr addrspace(1) %1, i64 %51
  %53 = getelementptr i8, ptr addrspace(1) %52, i64 -1
  %54 = load i8, ptr addrspace(1) %53, align 1, !tbaa !11, !amdgpu.noclobber !8
  %55 = icmp ne i8 %43, %54
  %56 = zext i1 %55 to i32
  %57 = add nsw i32 %50, %56
  %58 = getelementptr inbounds nuw i32, ptr addrspace(5) %6, i32 %49
  %59 = load i32, ptr addrspace(5) %58, align 4, !tbaa !3
  %60 = tail call i32 @llvm.smin.i32(i32 %59, i32 %48)
  %61 = add nsw i32 %60, 1
  %62 = tail call i32 @llvm.smin.i32(i32 %57, i32 %61)
  store i32 %62, ptr addrspace(5) %58, align 4, !tbaa !3
  %63 = add nuw i32 %49, 1
  %64 = icmp eq i32 %49, %0
  br i1 %64, label %44, label %47, !llvm.loop !13
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.start.p5(ptr addrspace(5) captures(none)) #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.end.p5(ptr addrspace(5) captures(none)) #1

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.smin.i32(i32, i32) #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.x() #3

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef align 4 ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr() #3

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #3

attributes #0 = { nofree norecurse nosync nounwind memory(argmem: readwrite) "amdgpu-flat-work-group-size"="1,64" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "no-builtins" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="false" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #2 = { mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #3 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #4 = { nounwind }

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
!9 = distinct !{!9, !10}
!10 = !{!"llvm.loop.mustprogress"}
!11 = !{!5, !5, i64 0}
!12 = distinct !{!12, !10}
!13 = distinct !{!13, !10}
