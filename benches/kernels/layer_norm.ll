; ModuleID = 'layer_norm.c'
source_filename = "layer_norm.c"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

@group_sum.by_team = internal unnamed_addr addrspace(3) global [4 x float] undef, align 4

; Function Attrs: convergent nofree norecurse nounwind
define protected amdgpu_kernel void @layer_norm(i32 noundef %0, ptr addrspace(1) noalias noundef readonly captures(none) %1, ptr addrspace(1) noalias noundef readonly captures(none) %2, ptr addrspace(1) noalias noundef readonly captures(none) %3, ptr addrspace(1) noalias noundef writeonly captures(none) %4) local_unnamed_addr #0 {
  %6 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %7 = mul nsw i32 %0, %6
  %8 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %9 = icmp slt i32 %8, %0
  br i1 %9, label %65, label %10

10:                                               ; preds = %65, %5
  %11 = phi float [ 0.000000e+00, %5 ], [ %72, %65 ]
  %12 = tail call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %13 = tail call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %12)
  %14 = and i32 %13, -32
  %15 = and i32 %8, 31
  %16 = bitcast float %11 to i32
  %17 = or disjoint i32 %15, %14
  %18 = shl i32 %17, 2
  %19 = xor i32 %18, 64
  %20 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %19, i32 %16)
  %21 = bitcast i32 %20 to float
  %22 = fadd float %11, %21
  %23 = bitcast float %22 to i32
  %24 = or disjoint i32 %15, %14
  %25 = shl i32 %24, 2
  %26 = xor i32 %25, 32
  %27 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %26, i32 %23)
  %28 = bitcast i32 %27 to float
  %29 = fadd float %22, %28
  %30 = bitcast float %29 to i32
  %31 = or disjoint i32 %15, %14
  %32 = shl i32 %31, 2
  %33 = xor i32 %32, 16
  %34 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %33, i32 %30)
  %35 = bitcast i32 %34 to float
  %36 = fadd float %29, %35
  %37 = bitcast float %36 to i32
  %38 = or disjoint i32 %15, %14
  %39 = shl i32 %38, 2
  %40 = xor i32 %39, 8
  %41 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %40, i32 %37)
  %42 = bitcast i32 %41 to float
  %43 = fadd float %36, %42
  %44 = bitcast float %43 to i32
  %45 = or disjoint i32 %15, %14
  %46 = shl i32 %45, 2
  %47 = xor i32 %46, 4
  %48 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %47, i32 %44)
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %49 = icmp eq i32 %15, 0
  br i1 %49, label %50, label %55

50:                                               ; preds = %10
  %51 = bitcast i32 %48 to float
  %52 = fadd float %43, %51
  %53 = lshr exact i32 %8, 3
  %54 = getelementptr inbounds nuw i8, ptr addrspace(3) @group_sum.by_team, i32 %53
  store float %52, ptr addrspace(3) %54, align 4, !tbaa !7
  br label %55

55:                                               ; preds = %10, %50
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %56 = load float, ptr addrspace(3) @group_sum.by_team, align 4, !tbaa !7
  %57 = load float, ptr addrspace(3) getelementptr inbounds nuw (i8, ptr addrspace(3) @group_sum.by_team, i32 4), align 4, !tbaa !7
  %58 = fadd float %56, %57
  %59 = load float, ptr addrspace(3) getelementptr inbounds nuw (i8, ptr addrspace(3) @group_sum.by_team, i32 8), align 4, !tbaa !7
  %60 = load float, ptr addrspace(3) getelementptr inbounds nuw (i8, ptr addrspace(3) @group_sum.by_team, i32 12), align 4, !tbaa !7
  %61 = fadd float %59, %60
  %62 = fadd float %58, %61
  %63 = sitofp i32 %0 to float
  %64 = fdiv float %62, %63
  br i1 %9, label %112, label %75

65:                                               ; preds = %5, %65
  %66 = phi float [ %72, %65 ], [ 0.000000e+00, %5 ]
  %67 = phi i32 [ %73, %65 ], [ %8, %5 ]
  %68 = add nsw i32 %67, %7
  %69 = sext i32 %68 to i64
  %70 = getelementptr inbounds float, ptr addrspace(1) %1, i64 %69
  %71 = load float, ptr addrspace(1) %70, align 4, !tbaa !7, !amdgpu.noclobber !9
  %72 = fadd float %66, %71
  %73 = add nuw nsw i32 %67, 128
  %74 = icmp slt i32 %73, %0
  br i1 %74, label %65, label %10, !llvm.loop !10

75:                                               ; preds = %112, %55
  %76 = phi float [ 0.000000e+00, %55 ], [ %120, %112 ]
  %77 = bitcast float %76 to i32
  %78 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %19, i32 %77)
  %79 = bitcast i32 %78 to float
  %80 = fadd float %76, %79
  %81 = bitcast float %80 to i32
  %82 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %26, i32 %81)
  %83 = bitcast i32 %82 to float
  %84 = fadd float %80, %83
  %85 = bitcast float %84 to i32
  %86 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %33, i32 %85)
  %87 = bitcast i32 %86 to float
  %88 = fadd float %84, %87
  %89 = bitcast float %88 to i32
  %90 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %40, i32 %89)
  %91 = bitcast i32 %90 to float
  %92 = fadd float %88, %91
  %93 = bitcast float %92 to i32
  %94 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %47, i32 %93)
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  br i1 %49, label %95, label %100

95:                                               ; preds = %75
  %96 = bitcast i32 %94 to float
  %97 = fadd float %92, %96
  %98 = lshr exact i32 %8, 3
  %99 = getelementptr inbounds nuw i8, ptr addrspace(3) @group_sum.by_team, i32 %98
  store float %97, ptr addrspace(3) %99, align 4, !tbaa !7
  br label %100

100:                                              ; preds = %75, %95
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %101 = load float, ptr addrspace(3) @group_sum.by_team, align 4, !tbaa !7
  %102 = load float, ptr addrspace(3) getelementptr inbounds nuw (i8, ptr addrspace(3) @group_sum.by_team, i32 4), align 4, !tbaa !7
  %103 = fadd float %101, %102
  %104 = load float, ptr addrspace(3) getelementptr inbounds nuw (i8, ptr addrspace(3) @group_sum.by_team, i32 8), align 4, !tbaa !7
  %105 = load float, ptr addrspace(3) getelementptr inbounds nuw (i8, ptr addrspace(3) @group_sum.by_team, i32 12), align 4, !tbaa !7
  %106 = fadd float %104, %105
  %107 = fadd float %103, %106
  %108 = fdiv float %107, %63
  %109 = fadd float %108, 0x3EE4F8B580000000
  %110 = tail call float @llvm.sqrt.f32(float %109)
  %111 = fdiv float 1.000000e+00, %110
  br i1 %9, label %124, label %123

112:                                              ; preds = %55, %112
  %113 = phi i32 [ %121, %112 ], [ %8, %55 ]
  %114 = phi float [ %120, %112 ], [ 0.000000e+00, %55 ]
  %115 = add nsw i32 %113, %7
  %116 = sext i32 %115 to i64
  %117 = getelementptr inbounds float, ptr addrspace(1) %1, i64 %116
  %118 = load float, ptr addrspace(1) %117, align 4, !tbaa !7, !amdgpu.noclobber !9
  %119 = fsub float %118, %64
  %120 = tail call float @llvm.fmuladd.f32(float %119, float %119, float %114)
  %121 = add nuw nsw i32 %113, 128
  %122 = icmp slt i32 %121, %0
  br i1 %122, label %112, label %75, !llvm.loop !12

123:                                              ; preds = %124, %100
  ret void

124:                                              ; preds = %100, %124
  %125 = phi i32 [ %139, %124 ], [ %8, %100 ]
  %126 = add nsw i32 %125, %7
  %127 = sext i32 %126 to i64
  %128 = getelementptr inbounds float, ptr addrspace(1) %1, i64 %127
  %129 = load float, ptr addrspace(1) %128, align 4, !tbaa !7, !amdgpu.noclobber !9
  %130 = fsub float %129, %64
  %131 = fmul float %111, %130
  %132 = zext nneg i32 %125 to i64
  %133 = getelementptr inbounds nuw float, ptr addrspace(1) %2, i64 %132
  %134 = load float, ptr addrspace(1) %133, align 4, !tbaa !7, !amdgpu.noclobber !9
  %135 = getelementptr inbounds nuw float, ptr addrspace(1) %3, i64 %132
  %136 = load float, ptr addrspace(1) %135, align 4, !tbaa !7, !amdgpu.noclobber !9
  %137 = tail call float @llvm.fmuladd.f32(float %131, float %134, float %136)
  %138 = getelementptr inbounds float, ptr addrspace(1) %4, i64 %127
  store float %137, ptr addrspace(1) %138, align 4, !tbaa !7
  %139 = add nuw nsw i32 %125, 128
  %140 = icmp slt i32 %139, %0
  br i1 %140, label %124, label %123, !llvm.loop !13
}

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.fmuladd.f32(float, float, float) #1

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.sqrt.f32(float) #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.x() #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #2

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind willreturn memory(none)
declare i32 @llvm.amdgcn.mbcnt.hi(i32, i32) #3

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind willreturn memory(none)
declare i32 @llvm.amdgcn.mbcnt.lo(i32, i32) #3

; Function Attrs: convergent mustprogress nocallback nofree nounwind willreturn memory(none)
declare i32 @llvm.amdgcn.ds.bpermute(i32, i32) #4

; Function Attrs: convergent mustprogress nocallback nofree nounwind willreturn
declare void @llvm.amdgcn.s.barrier() #5

attributes #0 = { convergent nofree norecurse nounwind "amdgpu-flat-work-group-size"="1,128" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "no-builtins" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="false" }
attributes #1 = { mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #2 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #3 = { mustprogress nocallback nocreateundeforpoison nofree nosync nounwind willreturn memory(none) }
attributes #4 = { convergent mustprogress nocallback nofree nounwind willreturn memory(none) }
attributes #5 = { convergent mustprogress nocallback nofree nounwind willreturn }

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
!12 = distinct !{!12, !11}
!13 = distinct !{!13, !11}
