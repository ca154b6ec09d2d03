; ModuleID = 'dot_q8.c'
source_filename = "dot_q8.c"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

%struct.Block = type { [32 x i8] }

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: readwrite)
define protected amdgpu_kernel void @dot_q8(i32 noundef %0, ptr addrspace(1) noalias noundef readonly captures(none) %1, ptr addrspace(1) noalias noundef readonly captures(none) %2, ptr addrspace(1) noalias noundef readonly captures(none) %3, ptr addrspace(1) noalias noundef writeonly captures(none) %4) local_unnamed_addr #0 {
  %6 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %7 = tail call align 8 dereferenceable(256) ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %8 = getelementptr inbounds nuw i8, ptr addrspace(4) %7, i64 12
  %9 = load i16, ptr addrspace(4) %8, align 4, !range !7, !invariant.load !8, !noundef !8
  %10 = zext nneg i16 %9 to i32
  %11 = mul nsw i32 %6, %10
  %12 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %13 = add nsw i32 %11, %12
  %14 = icmp sgt i32 %0, 0
  br i1 %14, label %15, label %94

15:                                               ; preds = %5
  %16 = mul nsw i32 %13, %0
  br label %17

17:                                               ; preds = %15, %17
  %18 = phi i32 [ 0, %15 ], [ %92, %17 ]
  %19 = phi float [ 0.000000e+00, %15 ], [ %91, %17 ]
  %20 = add nsw i32 %18, %16
  %21 = sext i32 %20 to i64
  %22 = getelementptr inbounds %struct.Block, ptr addrspace(1) %1, i64 %21
  %23 = zext nneg i32 %18 to i64
  %24 = getelementptr inbounds nuw %struct.Block, ptr addrspace(1) %3, i64 %23
  %25 = load <4 x i8>, ptr addrspace(1) %22, align 1, !tbaa !9
  %26 = sext <4 x i8> %25 to <4 x i32>
  %27 = load <4 x i8>, ptr addrspace(1) %24, align 1, !tbaa !9
  %28 = sext <4 x i8> %27 to <4 x i32>
  %29 = mul nsw <4 x i32> %28, %26
  %30 = getelementptr inbounds nuw i8, ptr addrspace(1) %22, i64 4
  %31 = getelementptr inbounds nuw i8, ptr addrspace(1) %24, i64 4
  %32 = load <4 x i8>, ptr addrspace(1) %30, align 1, !tbaa !9
  %33 = sext <4 x i8> %32 to <4 x i32>
  %34 = load <4 x i8>, ptr addrspace(1) %31, align 1, !tbaa !9
  %35 = sext <4 x i8> %34 to <4 x i32>
  %36 = mul nsw <4 x i32> %35, %33
  %37 = getelementptr inbounds nuw i8, ptr addrspace(1) %22, i64 8
  %38 = getelementptr inbounds nuw i8, ptr addrspace(1) %24, i64 8
  %39 = load <4 x i8>, ptr addrspace(1) %37, align 1, !tbaa !9
  %40 = sext <4 x i8> %39 to <4 x i32>
  %41 = load <4 x i8>, ptr addrspace(1) %38, align 1, !tbaa !9
  %42 = sext <4 x i8> %41 to <4 x i32>
  %43 = mul nsw <4 x i32> %42, %40
  %44 = getelementptr inbounds nuw i8, ptr addrspace(1) %22, i64 12
  %45 = getelementptr inbounds nuw i8, ptr addrspace(1) %24, i64 12
  %46 = load <4 x i8>, ptr addrspace(1) %44, align 1, !tbaa !9
  %47 = sext <4 x i8> %46 to <4 x i32>
  %48 = load <4 x i8>, ptr addrspace(1) %45, align 1, !tbaa !9
  %49 = sext <4 x i8> %48 to <4 x i32>
  %50 = mul nsw <4 x i32> %49, %47
  %51 = getelementptr inbounds nuw i8, ptr addrspace(1) %22, i64 16
  %52 = getelementptr inbounds nuw i8, ptr addrspace(1) %24, i64 16
  %53 = load <4 x i8>, ptr addrspace(1) %51, align 1, !tbaa !9
  %54 = sext <4 x i8> %53 to <4 x i32>
  %55 = load <4 x i8>, ptr addrspace(1) %52, align 1, !tbaa !9
  %56 = sext <4 x i8> %55 to <4 x i32>
  %57 = mul nsw <4 x i32> %56, %54
  %58 = getelementptr inbounds nuw i8, ptr addrspace(1) %22, i64 20
  %59 = getelementptr inbounds nuw i8, ptr addrspace(1) %24, i64 20
  %60 = load <4 x i8>, ptr addrspace(1) %58, align 1, !tbaa !9
  %61 = sext <4 x i8> %60 to <4 x i32>
  %62 = load <4 x i8>, ptr addrspace(1) %59, align 1, !tbaa !9
  %63 = sext <4 x i8> %62 to <4 x i32>
  %64 = mul nsw <4 x i32> %63, %61
  %65 = getelementptr inbounds nuw i8, ptr addrspace(1) %22, i64 24
  %66 = getelementptr inbounds nuw i8, ptr addrspace(1) %24, i64 24
  %67 = load <4 x i8>, ptr addrspace(1) %65, align 1, !tbaa !9
  %68 = sext <4 x i8> %67 to <4 x i32>
  %69 = load <4 x i8>, ptr addrspace(1) %66, align 1, !tbaa !9
  %70 = sext <4 x i8> %69 to <4 x i32>
  %71 = mul nsw <4 x i32> %70, %68
  %72 = getelementptr inbounds nuw i8, ptr addrspace(1) %22, i64 28
  %73 = getelementptr inbounds nuw i8, ptr addrspace(1) %24, i64 28
  %74 = load <4 x i8>, ptr addrspace(1) %72, align 1, !tbaa !9
  %75 = sext <4 x i8> %74 to <4 x i32>
  %76 = load <4 x i8>, ptr addrspace(1) %73, align 1, !tbaa !9
  %77 = sext <4 x i8> %76 to <4 x i32>
  %78 = mul nsw <4 x i32> %77, %75
  %79 = add nsw <4 x i32> %29, %36
  %80 = add nsw <4 x i32> %79, %43
  %81 = add nsw <4 x i32> %80, %50
  %82 = add nsw <4 x i32> %81, %57
  %83 = add nsw <4 x i32> %82, %64
  %84 = add <4 x i32> %83, %71
  %85 = add <4 x i32> %84, %78
  %86 = tail call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %85)
  %87 = getelementptr inbounds half, ptr addrspace(1) %2, i64 %21
  %88 = load half, ptr addrspace(1) %87, align 2, !tbaa !10, !amdgpu.noclobber !8
  %89 = fpext half %88 to float
  %90 = sitofp i32 %86 to float
  %91 = tail call float @llvm.fmuladd.f32(float %89, float %90, float %19)
  %92 = add nuw nsw i32 %18, 1
  %93 = icmp eq i32 %92, %0
  br i1 %93, label %94, label %17, !llvm.loop !12

94:                                               ; preds = %17, %5
  %95 = phi float [ 0.000000e+00, %5 ], [ %91, %17 ]
  %96 = sext i32 %13 to i64
  %97 = getelementptr inbounds float, ptr addrspace(1) %4, i64 %96
  store float %95, ptr addrspace(1) %97, align 4, !tbaa !14
  ret void
}

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.fmuladd.f32(float, float, float) #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.x() #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef align 4 ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr() #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #2

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.vector.reduce.add.v4i32(<4 x i32>) #3

attributes #0 = { nofree norecurse nosync nounwind memory(argmem: readwrite) "amdgpu-flat-work-group-size"="1,64" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "no-builtins" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="false" }
attributes #1 = { mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #2 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #3 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }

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
!9 = !{!5, !5, i64 0}
!10 = !{!11, !11, i64 0}
!11 = !{!"_Float16", !5, i64 0}
!12 = distinct !{!12, !13}
!13 = !{!"llvm.loop.mustprogress"}
!14 = !{!15, !15, i64 0}
!15 = !{!"float", !5, i64 0}
