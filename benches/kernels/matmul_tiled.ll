; ModuleID = 'matmul_tiled.c'
source_filename = "matmul_tiled.c"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

@matmul_tiled.left_tile = internal unnamed_addr addrspace(3) global [16 x [16 x float]] undef, align 4
@matmul_tiled.right_tile = internal unnamed_addr addrspace(3) global [16 x [16 x float]] undef, align 4

; Function Attrs: convergent nofree norecurse nounwind
define protected amdgpu_kernel void @matmul_tiled(i32 noundef %0, ptr addrspace(1) noalias noundef readonly captures(none) %1, ptr addrspace(1) noalias noundef readonly captures(none) %2, ptr addrspace(1) noalias noundef writeonly captures(none) %3) local_unnamed_addr #0 {
  %5 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %6 = tail call i32 @llvm.amdgcn.workitem.id.y()
  %7 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %8 = shl nsw i32 %7, 4
  %9 = add nsw i32 %8, %5
  %10 = tail call i32 @llvm.amdgcn.workgroup.id.y()
  %11 = shl nsw i32 %10, 4
  %12 = add nsw i32 %11, %6
  %13 = icmp sgt i32 %0, 0
  %14 = mul nsw i32 %12, %0
  br i1 %13, label %15, label %52

15:                                               ; preds = %4
  %16 = add i32 %14, %5
  %17 = getelementptr inbounds nuw [16 x float], ptr addrspace(3) @matmul_tiled.left_tile, i32 %6
  %18 = getelementptr inbounds nuw float, ptr addrspace(3) %17, i32 %5
  %19 = getelementptr inbounds nuw [16 x float], ptr addrspace(3) @matmul_tiled.right_tile, i32 %6
  %20 = getelementptr inbounds nuw float, ptr addrspace(3) %19, i32 %5
  %21 = getelementptr inbounds nuw float, ptr addrspace(3) @matmul_tiled.right_tile, i32 %5
  %22 = getelementptr inbounds nuw i8, ptr addrspace(3) %17, i32 4
  %23 = getelementptr inbounds nuw i8, ptr addrspace(3) %21, i32 64
  %24 = getelementptr inbounds nuw i8, ptr addrspace(3) %17, i32 8
  %25 = getelementptr inbounds nuw i8, ptr addrspace(3) %21, i32 128
  %26 = getelementptr inbounds nuw i8, ptr addrspace(3) %17, i32 12
  %27 = getelementptr inbounds nuw i8, ptr addrspace(3) %21, i32 192
  %28 = getelementptr inbounds nuw i8, ptr addrspace(3) %17, i32 16
  %29 = getelementptr inbounds nuw i8, ptr addrspace(3) %21, i32 256
  %30 = getelementptr inbounds nuw i8, ptr addrspace(3) %17, i32 20
  %31 = getelementptr inbounds nuw i8, ptr addrspace(3) %21, i32 320
  %32 = getelementptr inbounds nuw i8, ptr addrspace(3) %17, i32 24
  %33 = getelementptr inbounds nuw i8, ptr addrspace(3) %21, i32 384
  %34 = getelementptr inbounds nuw i8, ptr addrspace(3) %17, i32 28
  %35 = getelementptr inbounds nuw i8, ptr addrspace(3) %21, i32 448
  %36 = getelementptr inbounds nuw i8, ptr addrspace(3) %17, i32 32
  %37 = getelementptr inbounds nuw i8, ptr addrspace(3) %21, i32 512
  %38 = getelementptr inbounds nuw i8, ptr addrspace(3) %17, i32 36
  %39 = getelementptr inbounds nuw i8, ptr addrspace(3) %21, i32 576
  %40 = getelementptr inbounds nuw i8, ptr addrspace(3) %17, i32 40
  %41 = getelementptr inbounds nuw i8, ptr addrspace(3) %21, i32 640
  %42 = getelementptr inbounds nuw i8, ptr addrspace(3) %17, i32 44
  %43 = getelementptr inbounds nuw i8, ptr addrspace(3) %21, i32 704
  %44 = getelementptr inbounds nuw i8, ptr addrspace(3) %17, i32 48
  %45 = getelementptr inbounds nuw i8, ptr addrspace(3) %21, i32 768
  %46 = getelementptr inbounds nuw i8, ptr addrspace(3) %17, i32 52
  %47 = getelementptr inbounds nuw i8, ptr addrspace(3) %21, i32 832
  %48 = getelementptr inbounds nuw i8, ptr addrspace(3) %17, i32 56
  %49 = getelementptr inbounds nuw i8, ptr addrspace(3) %21, i32 896
  %50 = getelementptr inbounds nuw i8, ptr addrspace(3) %17, i32 60
  %51 = getelementptr inbounds nuw i8, ptr addrspace(3) %21, i32 960
  br label %57

52:                                               ; preds = %57, %4
  %53 = phi float [ 0.000000e+00, %4 ], [ %117, %57 ]
  %54 = add nsw i32 %14, %9
  %55 = sext i32 %54 to i64
  %56 = getelementptr inbounds float, ptr addrspace(1) %3, i64 %55
  store float %53, ptr addrspace(1) %56, align 4, !tbaa !7
  ret void

57:                                               ; preds = %15, %57
  %58 = phi i32 [ 0, %15 ], [ %118, %57 ]
  %59 = phi float [ 0.000000e+00, %15 ], [ %117, %57 ]
  %60 = add i32 %16, %58
  %61 = sext i32 %60 to i64
  %62 = getelementptr inbounds float, ptr addrspace(1) %1, i64 %61
  %63 = load float, ptr addrspace(1) %62, align 4, !tbaa !7, !amdgpu.noclobber !9
  store float %63, ptr addrspace(3) %18, align 4, !tbaa !7
  %64 = add nuw nsw i32 %58, %6
  %65 = mul nuw nsw i32 %64, %0
  %66 = add nsw i32 %65, %9
  %67 = sext i32 %66 to i64
  %68 = getelementptr inbounds float, ptr addrspace(1) %2, i64 %67
  %69 = load float, ptr addrspace(1) %68, align 4, !tbaa !7, !amdgpu.noclobber !9
  store float %69, ptr addrspace(3) %20, align 4, !tbaa !7
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %70 = load float, ptr addrspace(3) %17, align 4, !tbaa !7
  %71 = load float, ptr addrspace(3) %21, align 4, !tbaa !7
  %72 = tail call float @llvm.fmuladd.f32(float %70, float %71, float %59)
  %73 = load float, ptr addrspace(3) %22, align 4, !tbaa !7
  %74 = load float, ptr addrspace(3) %23, align 4, !tbaa !7
  %75 = tail call float @llvm.fmuladd.f32(float %73, float %74, float %72)
  %76 = load float, ptr addrspace(3) %24, align 4, !tbaa !7
  %77 = load float, ptr addrspace(3) %25, align 4, !tbaa !7
  %78 = tail call float @llvm.fmuladd.f32(float %76, float %77, float %75)
  %79 = load float, ptr addrspace(3) %26, align 4, !tbaa !7
  %80 = load float, ptr addrspace(3) %27, align 4, !tbaa !7
  %81 = tail call float @llvm.fmuladd.f32(float %79, float %80, float %78)
  %82 = load float, ptr addrspace(3) %28, align 4, !tbaa !7
  %83 = load float, ptr addrspace(3) %29, align 4, !tbaa !7
  %84 = tail call float @llvm.fmuladd.f32(float %82, float %83, float %81)
  %85 = load float, ptr addrspace(3) %30, align 4, !tbaa !7
  %86 = load float, ptr addrspace(3) %31, align 4, !tbaa !7
  %87 = tail call float @llvm.fmuladd.f32(float %85, float %86, float %84)
  %88 = load float, ptr addrspace(3) %32, align 4, !tbaa !7
  %89 = load float, ptr addrspace(3) %33, align 4, !tbaa !7
  %90 = tail call float @llvm.fmuladd.f32(float %88, float %89, float %87)
  %91 = load float, ptr addrspace(3) %34, align 4, !tbaa !7
  %92 = load float, ptr addrspace(3) %35, align 4, !tbaa !7
  %93 = tail call float @llvm.fmuladd.f32(float %91, float %92, float %90)
  %94 = load float, ptr addrspace(3) %36, align 4, !tbaa !7
  %95 = load float, ptr addrspace(3) %37, align 4, !tbaa !7
  %96 = tail call float @llvm.fmuladd.f32(float %94, float %95, float %93)
  %97 = load float, ptr addrspace(3) %38, align 4, !tbaa !7
  %98 = load float, ptr addrspace(3) %39, align 4, !tbaa !7
  %99 = tail call float @llvm.fmuladd.f32(float %97, float %98, float %96)
  %100 = load float, ptr addrspace(3) %40, align 4, !tbaa !7
  %101 = load float, ptr addrspace(3) %41, align 4, !tbaa !7
  %102 = tail call float @llvm.fmuladd.f32(float %100, float %101, float %99)
  %103 = load float, ptr addrspace(3) %42, align 4, !tbaa !7
  %104 = load float, ptr addrspace(3) %43, align 4, !tbaa !7
  %105 = tail call float @llvm.fmuladd.f32(float %103, float %104, float %102)
  %106 = load float, ptr addrspace(3) %44, align 4, !tbaa !7
  %107 = load float, ptr addrspace(3) %45, align 4, !tbaa !7
  %108 = tail call float @llvm.fmuladd.f32(float %106, float %107, float %105)
  %109 = load float, ptr addrspace(3) %46, align 4, !tbaa !7
  %110 = load float, ptr addrspace(3) %47, align 4, !tbaa !7
  %111 = tail call float @llvm.fmuladd.f32(float %109, float %110, float %108)
  %112 = load float, ptr addrspace(3) %48, align 4, !tbaa !7
  %113 = load float, ptr addrspace(3) %49, align 4, !tbaa !7
  %114 = tail call float @llvm.fmuladd.f32(float %112, float %113, float %111)
  %115 = load float, ptr addrspace(3) %50, align 4, !tbaa !7
  %116 = load float, ptr addrspace(3) %51, align 4, !tbaa !7
  %117 = tail call float @llvm.fmuladd.f32(float %115, float %116, float %114)
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %118 = add nuw nsw i32 %58, 16
  %119 = icmp slt i32 %118, %0
  br i1 %119, label %57, label %52, !llvm.loop !10
}

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.fmuladd.f32(float, float, float) #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.y() #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.x() #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.y() #2

; Function Attrs: convergent mustprogress nocallback nofree nounwind willreturn
declare void @llvm.amdgcn.s.barrier() #3

attributes #0 = { convergent nofree norecurse nounwind "amdgpu-flat-work-group-size"="1,256" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-z" "no-builtins" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="false" }
attributes #1 = { mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #2 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #3 = { convergent mustprogress nocallback nofree nounwind willreturn }

!llvm.module.flags = !{!0, !1, !2}
!llvm.errno.tbaa = !{!3}

!0 = !{i32 1, !"amdhsa_code_object_version", i32 500}
!1 = !{i32 1, !"wchar_size", i32 4}
!2 = !{i32 8, !"PIC Level", i32 2}
!3 = !{!4, !4, i64 0}
!4 = !{!"int", !5, i64 0}
!5 = !{!"omnipotent char", !6, i64 0}
!6 = !{!"Simple C/C++ TBAA"}
!7 = !{!8, !8, i64 0}
!8 = !{!"float", !5, i64 0}
!9 = !{}
!10 = distinct !{!10, !11}
!11 = !{!"llvm.loop.mustprogress"}
