; ModuleID = 'black_scholes.c'
source_filename = "black_scholes.c"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

; Function Attrs: mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: readwrite)
define protected amdgpu_kernel void @black_scholes(i32 noundef %0, float noundef %1, float noundef %2, ptr addrspace(1) noalias noundef readonly captures(none) %3, ptr addrspace(1) noalias noundef readonly captures(none) %4, ptr addrspace(1) noalias noundef readonly captures(none) %5, ptr addrspace(1) noalias noundef writeonly captures(none) %6, ptr addrspace(1) noalias noundef writeonly captures(none) %7) local_unnamed_addr #0 {
  %9 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %10 = tail call align 8 dereferenceable(256) ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %11 = getelementptr inbounds nuw i8, ptr addrspace(4) %10, i64 12
  %12 = load i16, ptr addrspace(4) %11, align 4, !range !7, !invariant.load !8, !noundef !8
  %13 = zext nneg i16 %12 to i32
  %14 = mul nsw i32 %9, %13
  %15 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %16 = add nsw i32 %14, %15
  %17 = icmp slt i32 %16, %0
  br i1 %17, label %18, label %81

18:                                               ; preds = %8
  %19 = sext i32 %16 to i64
  %20 = getelementptr inbounds float, ptr addrspace(1) %3, i64 %19
  %21 = load float, ptr addrspace(1) %20, align 4, !tbaa !9, !amdgpu.noclobber !8
  %22 = getelementptr inbounds float, ptr addrspace(1) %4, i64 %19
  %23 = load float, ptr addrspace(1) %22, align 4, !tbaa !9, !amdgpu.noclobber !8
  %24 = getelementptr inbounds float, ptr addrspace(1) %5, i64 %19
  %25 = load float, ptr addrspace(1) %24, align 4, !tbaa !9
  %26 = tail call float @llvm.sqrt.f32(float %25)
  %27 = fmul float %2, %26
  %28 = fdiv float %21, %23
  %29 = tail call float @llvm.log.f32(float %28)
  %30 = fmul float %2, 5.000000e-01
  %31 = tail call float @llvm.fmuladd.f32(float %30, float %2, float %1)
  %32 = tail call float @llvm.fmuladd.f32(float %31, float %25, float %29)
  %33 = fdiv float %32, %27
  %34 = tail call float @llvm.fabs.f32(float %33)
  %35 = tail call float @llvm.fmuladd.f32(float %34, float 0x3FCDA67120000000, float 1.000000e+00)
  %36 = fdiv float 1.000000e+00, %35
  %37 = tail call float @llvm.fmuladd.f32(float %36, float 0x3FF548CDE0000000, float 0xBFFD23DD40000000)
  %38 = tail call float @llvm.fmuladd.f32(float %36, float %37, float 0x3FFC80EF00000000)
  %39 = tail call float @llvm.fmuladd.f32(float %36, float %38, float 0xBFD6D1F0E0000000)
  %40 = tail call float @llvm.fmuladd.f32(float %36, float %39, float 0x3FD470BF40000000)
  %41 = fmul float %36, %40
  %42 = fmul float %33, -5.000000e-01
  %43 = fmul float %33, %42
  %44 = tail call float @llvm.exp.f32(float %43)
  %45 = fmul float %44, 0x3FD9884540000000
  %46 = fmul float %45, %41
  %47 = fcmp ogt float %33, 0.000000e+00
  %48 = fsub float 1.000000e+00, %46
  %49 = select i1 %47, float %48, float %46
  %50 = fsub float %33, %27
  %51 = tail call float @llvm.fabs.f32(float %50)
  %52 = tail call float @llvm.fmuladd.f32(float %51, float 0x3FCDA67120000000, float 1.000000e+00)
  %53 = fdiv float 1.000000e+00, %52
  %54 = tail call float @llvm.fmuladd.f32(float %53, float 0x3FF548CDE0000000, float 0xBFFD23DD40000000)
  %55 = tail call float @llvm.fmuladd.f32(float %53, float %54, float 0x3FFC80EF00000000)
  %56 = tail call float @llvm.fmuladd.f32(float %53, float %55, float 0xBFD6D1F0E0000000)
  %57 = tail call float @llvm.fmuladd.f32(float %53, float %56, float 0x3FD470BF40000000)
  %58 = fmul float %53, %57
  %59 = fmul float %50, -5.000000e-01
  %60 = fmul float %50, %59
  %61 = tail call float @llvm.exp.f32(float %60)
  %62 = fmul float %61, 0x3FD9884540000000
  %63 = fmul float %62, %58
  %64 = fcmp ogt float %50, 0.000000e+00
  %65 = fsub float 1.000000e+00, %63
  %66 = select i1 %64, float %65, float %63
  %67 = fneg float %1
  %68 = fmul float %25, %67
  %69 = tail call float @llvm.exp.f32(float %68)
  %70 = fmul float %23, %69
  %71 = fneg float %66
  %72 = fmul float %70, %71
  %73 = tail call float @llvm.fmuladd.f32(float %21, float %49, float %72)
  %74 = getelementptr inbounds float, ptr addrspace(1) %6, i64 %19
  store float %73, ptr addrspace(1) %74, align 4, !tbaa !9
  %75 = fsub float 1.000000e+00, %66
  %76 = fsub float 1.000000e+00, %49
  %77 = fneg float %76
  %78 = fmul float %21, %77
  %79 = tail call float @llvm.fmuladd.f32(float %70, float %75, float %78)
  %80 = getelementptr inbounds float, ptr addrspace(1) %7, i64 %19
  store float %79, ptr addrspace(1) %80, align 4, !tbaa !9
  br label %81

81:                                               ; preds = %8, %18
  ret void
}

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.sqrt.f32(float) #1

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.log.f32(float) #1

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.fmuladd.f32(float, float, float) #1

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.exp.f32(float) #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.x() #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef align 4 ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr() #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #2

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.fabs.f32(float) #1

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
