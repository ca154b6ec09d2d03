; ModuleID = 'adam.c'
source_filename = "adam.c"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

; Function Attrs: mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: readwrite)
define protected amdgpu_kernel void @adam(i32 noundef %0, float noundef %1, float noundef %2, ptr addrspace(1) noalias noundef readonly captures(none) %3, ptr addrspace(1) noalias noundef captures(none) %4, ptr addrspace(1) noalias noundef captures(none) %5, ptr addrspace(1) noalias noundef captures(none) %6) local_unnamed_addr #0 {
  %8 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %9 = tail call align 8 dereferenceable(256) ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %10 = getelementptr inbounds nuw i8, ptr addrspace(4) %9, i64 12
  %11 = load i16, ptr addrspace(4) %10, align 4, !range !7, !invariant.load !8, !noundef !8
  %12 = zext nneg i16 %11 to i32
  %13 = mul nsw i32 %8, %12
  %14 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %15 = add nsw i32 %13, %14
  %16 = icmp slt i32 %15, %0
  br i1 %16, label %17, label %38

17:                                               ; preds = %7
  %18 = sext i32 %15 to i64
  %19 = getelementptr inbounds float, ptr addrspace(1) %3, i64 %18
  %20 = load float, ptr addrspace(1) %19, align 4, !tbaa !9, !amdgpu.noclobber !8
  %21 = getelementptr inbounds float, ptr addrspace(1) %4, i64 %18
  %22 = load float, ptr addrspace(1) %21, align 4, !tbaa !9, !amdgpu.noclobber !8
  %23 = fmul float %20, 0x3FB99999A0000000
  %24 = tail call float @llvm.fmuladd.f32(float %22, float 0x3FECCCCCC0000000, float %23)
  store float %24, ptr addrspace(1) %21, align 4, !tbaa !9
  %25 = getelementptr inbounds float, ptr addrspace(1) %5, i64 %18
  %26 = load float, ptr addrspace(1) %25, align 4, !tbaa !9, !amdgpu.noclobber !8
  %27 = fmul float %20, 0x3F50624DE0000000
  %28 = fmul float %20, %27
  %29 = tail call float @llvm.fmuladd.f32(float %26, float 0x3FEFF7CEE0000000, float %28)
  store float %29, ptr addrspace(1) %25, align 4, !tbaa !9
  %30 = tail call float @llvm.sqrt.f32(float %29)
  %31 = fadd float %30, 0x3E45798EE0000000
  %32 = fdiv float %24, %31
  %33 = getelementptr inbounds float, ptr addrspace(1) %6, i64 %18
  %34 = load float, ptr addrspace(1) %33, align 4, !tbaa !9, !amdgpu.noclobber !8
  %35 = tail call float @llvm.fmuladd.f32(float %2, float %34, float %32)
  %36 = fneg float %1
  %37 = tail call float @llvm.fmuladd.f32(float %36, float %35, float %34)
  store float %37, ptr addrspace(1) %33, align 4, !tbaa !9
  br label %38

38:                                               ; preds = %7, %17
  ret void
}

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.fmuladd.f32(float, float, float) #1

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.sqrt.f32(float) #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.x() #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef align 4 ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr() #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #2

attributes #0 = { mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: readwrite) "amdgpu-flat-work-group-size"="1,256" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "no-builtins" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="false" }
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
