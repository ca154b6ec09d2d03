; ModuleID = 'stencil_3d.c'
source_filename = "stencil_3d.c"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: readwrite)
define protected amdgpu_kernel void @stencil_3d(i32 noundef %0, i32 noundef %1, i32 noundef %2, ptr addrspace(1) noalias noundef readonly captures(none) %3, ptr addrspace(1) noalias noundef writeonly captures(none) %4) local_unnamed_addr #0 {
  %6 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %7 = tail call align 8 dereferenceable(256) ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %8 = getelementptr inbounds nuw i8, ptr addrspace(4) %7, i64 12
  %9 = load i16, ptr addrspace(4) %8, align 4, !range !7, !invariant.load !8, !noundef !8
  %10 = zext nneg i16 %9 to i32
  %11 = mul nsw i32 %6, %10
  %12 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %13 = add nuw nsw i32 %12, 1
  %14 = add i32 %13, %11
  %15 = tail call i32 @llvm.amdgcn.workgroup.id.y()
  %16 = getelementptr inbounds nuw i8, ptr addrspace(4) %7, i64 14
  %17 = load i16, ptr addrspace(4) %16, align 2, !range !7, !invariant.load !8, !noundef !8
  %18 = zext nneg i16 %17 to i32
  %19 = mul nsw i32 %15, %18
  %20 = tail call i32 @llvm.amdgcn.workitem.id.y()
  %21 = add nuw nsw i32 %20, 1
  %22 = add i32 %21, %19
  %23 = add nsw i32 %0, -1
  %24 = icmp slt i32 %14, %23
  %25 = add nsw i32 %1, -1
  %26 = icmp slt i32 %22, %25
  %27 = select i1 %24, i1 %26, i1 false
  br i1 %27, label %28, label %85

28:                                               ; preds = %5
  %29 = mul nsw i32 %1, %0
  %30 = icmp sgt i32 %2, 0
  br i1 %30, label %31, label %85

31:                                               ; preds = %28
  %32 = mul nsw i32 %22, %0
  %33 = add i32 %32, %14
  %34 = tail call i32 @llvm.amdgcn.workgroup.id.z()
  %35 = getelementptr inbounds nuw i8, ptr addrspace(4) %7, i64 16
  %36 = load i16, ptr addrspace(4) %35, align 8, !range !7, !invariant.load !8, !noundef !8
  %37 = zext nneg i16 %36 to i32
  %38 = mul nsw i32 %34, %37
  %39 = tail call i32 @llvm.amdgcn.workitem.id.z()
  %40 = add nsw i32 %38, %39
  %41 = mul nsw i32 %40, %2
  %42 = add nsw i32 %41, 1
  %43 = mul nsw i32 %42, %29
  %44 = add i32 %33, %43
  %45 = sext i32 %44 to i64
  %46 = getelementptr inbounds double, ptr addrspace(1) %3, i64 %45
  %47 = load double, ptr addrspace(1) %46, align 8, !tbaa !9, !amdgpu.noclobber !8
  %48 = sub nsw i32 %44, %29
  %49 = sext i32 %48 to i64
  %50 = getelementptr inbounds double, ptr addrspace(1) %3, i64 %49
  %51 = load double, ptr addrspace(1) %50, align 8, !tbaa !9, !amdgpu.noclobber !8
  br label %52

52:                                               ; preds = %31, %52
  %53 = phi i32 [ %57, %52 ], [ %44, %31 ]
  %54 = phi i32 [ %83, %52 ], [ 0, %31 ]
  %55 = phi double [ %60, %52 ], [ %47, %31 ]
  %56 = phi double [ %55, %52 ], [ %51, %31 ]
  %57 = add nsw i32 %53, %29
  %58 = sext i32 %57 to i64
  %59 = getelementptr inbounds double, ptr addrspace(1) %3, i64 %58
  %60 = load double, ptr addrspace(1) %59, align 8, !tbaa !9, !amdgpu.noclobber !8
  %61 = sext i32 %53 to i64
  %62 = getelementptr double, ptr addrspace(1) %3, i64 %61
  %63 = getelementptr i8, ptr addrspace(1) %62, i64 -8
  %64 = load double, ptr addrspace(1) %63, align 8, !tbaa !9
  %65 = getelementptr i8, ptr addrspace(1) %62, i64 8
  %66 = load double, ptr addrspace(1) %65, align 8, !tbaa !9
  %67 = fadd double %64, %66
  %68 = sub nsw i32 %53, %0
  %69 = sext i32 %68 to i64
  %70 = getelementptr inbounds double, ptr addrspace(1) %3, i64 %69
  %71 = load double, ptr addrspace(1) %70, align 8, !tbaa !9, !amdgpu.noclobber !8
  %72 = fadd double %67, %71
  %73 = add nsw i32 %53, %0
  %74 = sext i32 %73 to i64
  %75 = getelementptr inbounds double, ptr addrspace(1) %3, i64 %74
  %76 = load double, ptr addrspace(1) %75, align 8, !tbaa !9, !amdgpu.noclobber !8
  %77 = fadd double %72, %76
  %78 = fadd double %56, %77
  %79 = fadd double %60, %78
  %80 = fmul double %79, 1.000000e-01
  %81 = tail call double @llvm.fmuladd.f64(double %55, double 4.000000e-01, double %80)
  %82 = getelementptr inbounds double, ptr addrspace(1) %4, i64 %61
  store double %81, ptr addrspace(1) %82, align 8, !tbaa !9
  %83 = add nuw nsw i32 %54, 1
  %84 = icmp eq i32 %83, %2
  br i1 %84, label %85, label %52, !llvm.loop !11

85:                                               ; preds = %52, %28, %5
  ret void
}

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare double @llvm.fmuladd.f64(double, double, double) #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.x() #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.y() #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.z() #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef align 4 ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr() #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.y() #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.z() #2

attributes #0 = { nofree norecurse nosync nounwind memory(argmem: readwrite) "amdgpu-flat-work-group-size"="1,256" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workitem-id-x" "no-builtins" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="false" }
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
!10 = !{!"double", !5, i64 0}
!11 = distinct !{!11, !12}
!12 = !{!"llvm.loop.mustprogress"}
