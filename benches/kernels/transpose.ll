; ModuleID = 'transpose.c'
source_filename = "transpose.c"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

@transpose.tile = internal unnamed_addr addrspace(3) global [32 x [33 x float]] undef, align 4

; Function Attrs: convergent mustprogress nofree norecurse nounwind willreturn
define protected amdgpu_kernel void @transpose(i32 noundef %0, i32 noundef %1, ptr addrspace(1) noalias noundef readonly captures(none) %2, ptr addrspace(1) noalias noundef writeonly captures(none) %3) local_unnamed_addr #0 {
  %5 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %6 = shl nsw i32 %5, 5
  %7 = tail call i32 @llvm.amdgcn.workgroup.id.y()
  %8 = shl nsw i32 %7, 5
  %9 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %10 = tail call i32 @llvm.amdgcn.workitem.id.y()
  %11 = add i32 %6, %9
  %12 = icmp slt i32 %11, %0
  %13 = getelementptr inbounds nuw float, ptr addrspace(3) @transpose.tile, i32 %9
  br i1 %12, label %14, label %24

14:                                               ; preds = %4
  %15 = add nsw i32 %10, %8
  %16 = icmp slt i32 %15, %1
  br i1 %16, label %17, label %24

17:                                               ; preds = %14
  %18 = mul nsw i32 %15, %0
  %19 = add i32 %11, %18
  %20 = sext i32 %19 to i64
  %21 = getelementptr inbounds float, ptr addrspace(1) %2, i64 %20
  %22 = load float, ptr addrspace(1) %21, align 4, !tbaa !7, !amdgpu.noclobber !9
  %23 = getelementptr inbounds nuw [33 x float], ptr addrspace(3) %13, i32 %10
  store float %22, ptr addrspace(3) %23, align 4, !tbaa !7
  br label %24

24:                                               ; preds = %17, %14, %4
  %25 = add nuw nsw i32 %10, 8
  br i1 %12, label %26, label %36

26:                                               ; preds = %24
  %27 = add nsw i32 %25, %8
  %28 = icmp slt i32 %27, %1
  br i1 %28, label %29, label %36

29:                                               ; preds = %26
  %30 = mul nsw i32 %27, %0
  %31 = add i32 %11, %30
  %32 = sext i32 %31 to i64
  %33 = getelementptr inbounds float, ptr addrspace(1) %2, i64 %32
  %34 = load float, ptr addrspace(1) %33, align 4, !tbaa !7, !amdgpu.noclobber !9
  %35 = getelementptr inbounds nuw [33 x float], ptr addrspace(3) %13, i32 %25
  store float %34, ptr addrspace(3) %35, align 4, !tbaa !7
  br label %36

36:                                               ; preds = %29, %26, %24
  %37 = add nuw nsw i32 %10, 16
  br i1 %12, label %38, label %48

38:                                               ; preds = %36
  %39 = add nsw i32 %37, %8
  %40 = icmp slt i32 %39, %1
  br i1 %40, label %41, label %48

41:                                               ; preds = %38
  %42 = mul nsw i32 %39, %0
  %43 = add i32 %11, %42
  %44 = sext i32 %43 to i64
  %45 = getelementptr inbounds float, ptr addrspace(1) %2, i64 %44
  %46 = load float, ptr addrspace(1) %45, align 4, !tbaa !7, !amdgpu.noclobber !9
  %47 = getelementptr inbounds nuw [33 x float], ptr addrspace(3) %13, i32 %37
  store float %46, ptr addrspace(3) %47, align 4, !tbaa !7
  br label %48

48:                                               ; preds = %41, %38, %36
  %49 = add nuw nsw i32 %10, 24
  br i1 %12, label %50, label %60

50:                                               ; preds = %48
  %51 = add nsw i32 %49, %8
  %52 = icmp slt i32 %51, %1
  br i1 %52, label %53, label %60

53:                                               ; preds = %50
  %54 = mul nsw i32 %51, %0
  %55 = add i32 %11, %54
  %56 = sext i32 %55 to i64
  %57 = getelementptr inbounds float, ptr addrspace(1) %2, i64 %56
  %58 = load float, ptr addrspace(1) %57, align 4, !tbaa !7, !amdgpu.noclobber !9
  %59 = getelementptr inbounds nuw [33 x float], ptr addrspace(3) %13, i32 %49
  store float %58, ptr addrspace(3) %59, align 4, !tbaa !7
  br label %60

60:                                               ; preds = %53, %50, %48
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %61 = add i32 %8, %9
  %62 = icmp slt i32 %61, %1
  %63 = getelementptr inbounds nuw [33 x float], ptr addrspace(3) @transpose.tile, i32 %9
  br i1 %62, label %64, label %104

64:                                               ; preds = %60
  %65 = add nsw i32 %10, %6
  %66 = icmp slt i32 %65, %0
  br i1 %66, label %67, label %74

67:                                               ; preds = %64
  %68 = getelementptr inbounds nuw float, ptr addrspace(3) %63, i32 %10
  %69 = load float, ptr addrspace(3) %68, align 4, !tbaa !7
  %70 = mul nsw i32 %65, %1
  %71 = add i32 %61, %70
  %72 = sext i32 %71 to i64
  %73 = getelementptr inbounds float, ptr addrspace(1) %3, i64 %72
  store float %69, ptr addrspace(1) %73, align 4, !tbaa !7
  br label %74

74:                                               ; preds = %64, %67
  %75 = add nsw i32 %25, %6
  %76 = icmp slt i32 %75, %0
  br i1 %76, label %77, label %84

77:                                               ; preds = %74
  %78 = getelementptr inbounds nuw float, ptr addrspace(3) %63, i32 %25
  %79 = load float, ptr addrspace(3) %78, align 4, !tbaa !7
  %80 = mul nsw i32 %75, %1
  %81 = add i32 %61, %80
  %82 = sext i32 %81 to i64
  %83 = getelementptr inbounds float, ptr addrspace(1) %3, i64 %82
  store float %79, ptr addrspace(1) %83, align 4, !tbaa !7
  br label %84

84:                                               ; preds = %74, %77
  %85 = add nsw i32 %37, %6
  %86 = icmp slt i32 %85, %0
  br i1 %86, label %87, label %94

87:                                               ; preds = %84
  %88 = getelementptr inbounds nuw float, ptr addrspace(3) %63, i32 %37
  %89 = load float, ptr addrspace(3) %88, align 4, !tbaa !7
  %90 = mul nsw i32 %85, %1
  %91 = add i32 %61, %90
  %92 = sext i32 %91 to i64
  %93 = getelementptr inbounds float, ptr addrspace(1) %3, i64 %92
  store float %89, ptr addrspace(1) %93, align 4, !tbaa !7
  br label %94

94:                                               ; preds = %84, %87
  %95 = add nsw i32 %49, %6
  %96 = icmp slt i32 %95, %0
  br i1 %96, label %97, label %104

97:                                               ; preds = %94
  %98 = getelementptr inbounds nuw float, ptr addrspace(3) %63, i32 %49
  %99 = load float, ptr addrspace(3) %98, align 4, !tbaa !7
  %100 = mul nsw i32 %95, %1
  %101 = add i32 %61, %100
  %102 = sext i32 %101 to i64
  %103 = getelementptr inbounds float, ptr addrspace(1) %3, i64 %102
  store float %99, ptr addrspace(1) %103, align 4, !tbaa !7
  br label %104

104:                                              ; preds = %60, %97, %94
  ret void
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.x() #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.y() #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.y() #1

; Function Attrs: convergent mustprogress nocallback nofree nounwind willreturn
declare void @llvm.amdgcn.s.barrier() #2

attributes #0 = { convergent mustprogress nofree norecurse nounwind willreturn "amdgpu-flat-work-group-size"="1,256" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-z" "no-builtins" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="false" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #2 = { convergent mustprogress nocallback nofree nounwind willreturn }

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
