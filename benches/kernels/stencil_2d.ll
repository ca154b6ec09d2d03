; ModuleID = 'stencil_2d.c'
source_filename = "stencil_2d.c"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

; Function Attrs: mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: readwrite)
define protected amdgpu_kernel void @stencil_2d(i32 noundef %0, i32 noundef %1, float noundef %2, ptr addrspace(1) noalias noundef readonly captures(none) %3, ptr addrspace(1) noalias noundef writeonly captures(none) %4) local_unnamed_addr #0 {
  %6 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %7 = tail call align 8 ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %8 = getelementptr inbounds nuw i8, ptr addrspace(4) %7, i64 12
  %9 = load i16, ptr addrspace(4) %8, align 4, !range !7, !invariant.load !8, !noundef !8
  %10 = zext nneg i16 %9 to i32
  %11 = mul nsw i32 %6, %10
  %12 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %13 = add nsw i32 %11, %12
  %14 = tail call i32 @llvm.amdgcn.workgroup.id.y()
  %15 = getelementptr inbounds nuw i8, ptr addrspace(4) %7, i64 14
  %16 = load i16, ptr addrspace(4) %15, align 2, !range !7, !invariant.load !8, !noundef !8
  %17 = zext nneg i16 %16 to i32
  %18 = mul nsw i32 %14, %17
  %19 = tail call i32 @llvm.amdgcn.workitem.id.y()
  %20 = add nsw i32 %18, %19
  %21 = icmp slt i32 %13, %0
  %22 = icmp slt i32 %20, %1
  %23 = select i1 %21, i1 %22, i1 false
  br i1 %23, label %24, label %64

24:                                               ; preds = %5
  %25 = mul nsw i32 %20, %0
  %26 = add nsw i32 %25, %13
  %27 = sext i32 %26 to i64
  %28 = getelementptr inbounds float, ptr addrspace(1) %3, i64 %27
  %29 = load float, ptr addrspace(1) %28, align 4, !tbaa !9, !amdgpu.noclobber !8
  %30 = tail call i32 @llvm.smax.i32(i32 %13, i32 1)
  %31 = add nsw i32 %30, -1
  %32 = add nsw i32 %31, %25
  %33 = sext i32 %32 to i64
  %34 = getelementptr inbounds float, ptr addrspace(1) %3, i64 %33
  %35 = load float, ptr addrspace(1) %34, align 4, !tbaa !9, !amdgpu.noclobber !8
  %36 = add nsw i32 %13, 1
  %37 = add nsw i32 %0, -1
  %38 = tail call i32 @llvm.smin.i32(i32 %36, i32 %37)
  %39 = add nsw i32 %25, %38
  %40 = sext i32 %39 to i64
  %41 = getelementptr inbounds float, ptr addrspace(1) %3, i64 %40
  %42 = load float, ptr addrspace(1) %41, align 4, !tbaa !9, !amdgpu.noclobber !8
  %43 = fadd float %35, %42
  %44 = tail call i32 @llvm.smax.i32(i32 %20, i32 1)
  %45 = add nsw i32 %44, -1
  %46 = mul nsw i32 %45, %0
  %47 = add nsw i32 %46, %13
  %48 = sext i32 %47 to i64
  %49 = getelementptr inbounds float, ptr addrspace(1) %3, i64 %48
  %50 = load float, ptr addrspace(1) %49, align 4, !tbaa !9, !amdgpu.noclobber !8
  %51 = add nsw i32 %20, 1
  %52 = add nsw i32 %1, -1
  %53 = tail call i32 @llvm.smin.i32(i32 %51, i32 %52)
  %54 = mul nsw i32 %53, %0
  %55 = add nsw i32 %54, %13
  %56 = sext i32 %55 to i64
  %57 = getelementptr inbounds float, ptr addrspace(1) %3, i64 %56
  %58 = load float, ptr addrspace(1) %57, align 4, !tbaa !9, !amdgpu.noclobber !8
  %59 = fadd float %50, %58
  %60 = fadd float %43, %59
  %61 = tail call float @llvm.fmuladd.f32(float %29, float -4.000000e+00, float %60)
  %62 = tail call float @llvm.fmuladd.f32(float %2, float %61, float %29)
  %63 = getelementptr inbounds float, ptr addrspace(1) %4, i64 %27
  store float %62, ptr addrspace(1) %63, align 4, !tbaa !9
  br label %64

64:                                               ; preds = %5, %24
  ret void
}

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.smax.i32(i32, i32) #1

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.smin.i32(i32, i32) #1

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.fmuladd.f32(float, float, float) #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.x() #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.y() #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef align 4 ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr() #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.y() #2

attributes #0 = { mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: readwrite) "amdgpu-flat-work-group-size"="1,256" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-z" "no-builtins" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="false" }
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
!10 = !{!"float", !5, i64 0}
