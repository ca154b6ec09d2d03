; ModuleID = 'dot_compensated.c'
source_filename = "dot_compensated.c"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: readwrite)
define protected amdgpu_kernel void @dot_compensated(i64 noundef %0, ptr addrspace(1) noalias noundef readonly captures(none) %1, ptr addrspace(1) noalias noundef readonly captures(none) %2, ptr addrspace(1) noalias noundef writeonly captures(none) %3) local_unnamed_addr #0 {
  %5 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %6 = tail call align 8 dereferenceable(256) ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %7 = getelementptr inbounds nuw i8, ptr addrspace(4) %6, i64 12
  %8 = load i16, ptr addrspace(4) %7, align 4, !range !7, !invariant.load !8, !noundef !8
  %9 = zext nneg i16 %8 to i32
  %10 = mul nsw i32 %5, %9
  %11 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %12 = add nsw i32 %10, %11
  %13 = sext i32 %12 to i64
  %14 = icmp sgt i64 %0, %13
  br i1 %14, label %20, label %17

15:                                               ; preds = %20
  %16 = fadd double %38, %29
  br label %17

17:                                               ; preds = %15, %4
  %18 = phi double [ 0.000000e+00, %4 ], [ %16, %15 ]
  %19 = getelementptr inbounds double, ptr addrspace(1) %3, i64 %13
  store double %18, ptr addrspace(1) %19, align 8, !tbaa !9
  ret void

20:                                               ; preds = %4, %20
  %21 = phi double [ %29, %20 ], [ 0.000000e+00, %4 ]
  %22 = phi double [ %38, %20 ], [ 0.000000e+00, %4 ]
  %23 = phi i64 [ %39, %20 ], [ %13, %4 ]
  %24 = getelementptr inbounds double, ptr addrspace(1) %1, i64 %23
  %25 = load double, ptr addrspace(1) %24, align 8, !tbaa !9, !amdgpu.noclobber !8
  %26 = getelementptr inbounds double, ptr addrspace(1) %2, i64 %23
  %27 = load double, ptr addrspace(1) %26, align 8, !tbaa !9, !amdgpu.noclobber !8
  %28 = fmul double %25, %27
  %29 = fadd double %21, %28
  %30 = fsub double %29, %21
  %31 = fneg double %28
  %32 = tail call double @llvm.fma.f64(double %25, double %27, double %31)
  %33 = fsub double %29, %30
  %34 = fsub double %21, %33
  %35 = fsub double %28, %30
  %36 = fadd double %35, %34
  %37 = fadd double %32, %36
  %38 = fadd double %22, %37
  %39 = add nsw i64 %23, 256
  %40 = icmp slt i64 %39, %0
  br i1 %40, label %20, label %15, !llvm.loop !11
}

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare double @llvm.fma.f64(double, double, double) #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.x() #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef align 4 ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr() #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #2

attributes #0 = { nofree norecurse nosync nounwind memory(argmem: readwrite) "amdgpu-flat-work-group-size"="1,128" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "no-builtins" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="false" }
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
