; ModuleID = 'compact.c'
source_filename = "compact.c"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

@compact.kept_by_team = internal unnamed_addr addrspace(3) global [8 x i32] undef, align 4

; Function Attrs: convergent nofree norecurse nounwind
define protected amdgpu_kernel void @compact(float noundef %0, ptr addrspace(1) noalias noundef readonly captures(none) %1, ptr addrspace(1) noalias noundef writeonly captures(none) %2, ptr addrspace(1) noalias noundef writeonly captures(none) %3) local_unnamed_addr #0 {
  %5 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %6 = and i32 %5, 31
  %7 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %8 = shl nsw i32 %7, 8
  %9 = add i32 %8, %5
  %10 = zext i32 %9 to i64
  %11 = getelementptr inbounds nuw float, ptr addrspace(1) %1, i64 %10
  %12 = load float, ptr addrspace(1) %11, align 4, !tbaa !7, !amdgpu.noclobber !9
  %13 = fcmp ogt float %12, %0
  %14 = zext i1 %13 to i32
  %15 = tail call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %16 = tail call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %15)
  %17 = and i32 %16, -32
  %18 = add nuw nsw i32 %5, 31
  %19 = and i32 %18, 31
  %20 = or disjoint i32 %17, %19
  %21 = shl nsw i32 %20, 2
  %22 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %21, i32 %14)
  %23 = icmp eq i32 %6, 0
  %24 = select i1 %23, i32 0, i32 %22
  %25 = add nsw i32 %24, %14
  %26 = add nuw nsw i32 %5, 30
  %27 = and i32 %26, 31
  %28 = or disjoint i32 %17, %27
  %29 = shl nsw i32 %28, 2
  %30 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %29, i32 %25)
  %31 = icmp samesign ult i32 %6, 2
  %32 = select i1 %31, i32 0, i32 %30
  %33 = add nsw i32 %32, %25
  %34 = add nuw nsw i32 %5, 28
  %35 = and i32 %34, 31
  %36 = or disjoint i32 %17, %35
  %37 = shl nsw i32 %36, 2
  %38 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %37, i32 %33)
  %39 = icmp samesign ult i32 %6, 4
  %40 = select i1 %39, i32 0, i32 %38
  %41 = add nsw i32 %40, %33
  %42 = add nuw nsw i32 %5, 24
  %43 = and i32 %42, 31
  %44 = or disjoint i32 %17, %43
  %45 = shl nsw i32 %44, 2
  %46 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %45, i32 %41)
  %47 = icmp samesign ult i32 %6, 8
  %48 = select i1 %47, i32 0, i32 %46
  %49 = add nsw i32 %48, %41
  %50 = and i32 %5, 31
  %51 = or disjoint i32 %50, %17
  %52 = shl i32 %51, 2
  %53 = xor i32 %52, 64
  %54 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %53, i32 %49)
  %55 = icmp samesign ult i32 %6, 16
  %56 = select i1 %55, i32 0, i32 %54
  %57 = add nsw i32 %56, %49
  %58 = lshr i32 %5, 5
  %59 = icmp eq i32 %6, 31
  br i1 %59, label %60, label %62

60:                                               ; preds = %4
  %61 = getelementptr inbounds nuw i32, ptr addrspace(3) @compact.kept_by_team, i32 %58
  store i32 %57, ptr addrspace(3) %61, align 4, !tbaa !3
  br label %62

62:                                               ; preds = %60, %4
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %63 = icmp eq i32 %58, 0
  br i1 %63, label %85, label %64

64:                                               ; preds = %62
  %65 = and i32 %58, 7
  %66 = icmp samesign ult i32 %5, 256
  br i1 %66, label %71, label %67

67:                                               ; preds = %64
  %68 = and i32 %58, 24
  br label %87

69:                                               ; preds = %87
  %70 = icmp eq i32 %65, 0
  br i1 %70, label %85, label %71

71:                                               ; preds = %69, %64
  %72 = phi i32 [ 0, %64 ], [ %122, %69 ]
  %73 = phi i32 [ %57, %64 ], [ %121, %69 ]
  %74 = icmp ne i32 %65, 0
  tail call void @llvm.assume(i1 %74)
  br label %75

75:                                               ; preds = %75, %71
  %76 = phi i32 [ %82, %75 ], [ %72, %71 ]
  %77 = phi i32 [ %81, %75 ], [ %73, %71 ]
  %78 = phi i32 [ %83, %75 ], [ 0, %71 ]
  %79 = getelementptr inbounds nuw i32, ptr addrspace(3) @compact.kept_by_team, i32 %76
  %80 = load i32, ptr addrspace(3) %79, align 4, !tbaa !3
  %81 = add nsw i32 %80, %77
  %82 = add nuw nsw i32 %76, 1
  %83 = add i32 %78, 1
  %84 = icmp eq i32 %83, %65
  br i1 %84, label %85, label %75, !llvm.loop !10

85:                                               ; preds = %69, %75, %62
  %86 = phi i32 [ %57, %62 ], [ %121, %69 ], [ %81, %75 ]
  br i1 %13, label %125, label %130

87:                                               ; preds = %87, %67
  %88 = phi i32 [ 0, %67 ], [ %122, %87 ]
  %89 = phi i32 [ %57, %67 ], [ %121, %87 ]
  %90 = phi i32 [ 0, %67 ], [ %123, %87 ]
  %91 = getelementptr inbounds nuw i32, ptr addrspace(3) @compact.kept_by_team, i32 %88
  %92 = load i32, ptr addrspace(3) %91, align 4, !tbaa !3
  %93 = add nsw i32 %92, %89
  %94 = getelementptr inbounds nuw i32, ptr addrspace(3) @compact.kept_by_team, i32 %88
  %95 = getelementptr inbounds nuw i8, ptr addrspace(3) %94, i32 4
  %96 = load i32, ptr addrspace(3) %95, align 4, !tbaa !3
  %97 = add nsw i32 %96, %93
  %98 = getelementptr inbounds nuw i32, ptr addrspace(3) @compact.kept_by_team, i32 %88
  %99 = getelementptr inbounds nuw i8, ptr addrspace(3) %98, i32 8
  %100 = load i32, ptr addrspace(3) %99, align 4, !tbaa !3
  %101 = add nsw i32 %100, %97
  %102 = getelementptr inbounds nuw i32, ptr addrspace(3) @compact.kept_by_team, i32 %88
  %103 = getelementptr inbounds nuw i8, ptr addrspace(3) %102, i32 12
  %104 = load i32, ptr addrspace(3) %103, align 4, !tbaa !3
  %105 = add nsw i32 %104, %101
  %106 = getelementptr inbounds nuw i32, ptr addrspace(3) @compact.kept_by_team, i32 %88
  %107 = getelementptr inbounds nuw i8, ptr addrspace(3) %106, i32 16
  %108 = load i32, ptr addrspace(3) %107, align 4, !tbaa !3
  %109 = add nsw i32 %108, %105
  %110 = getelementptr inbounds nuw i32, ptr addrspace(3) @compact.kept_by_team, i32 %88
  %111 = getelementptr inbounds nuw i8, ptr addrspace(3) %110, i32 20
  %112 = load i32, ptr addrspace(3) %111, align 4, !tbaa !3
  %113 = add nsw i32 %112, %109
  %114 = getelementptr inbounds nuw i32, ptr addrspace(3) @compact.kept_by_team, i32 %88
  %115 = getelementptr inbounds nuw i8, ptr addrspace(3) %114, i32 24
  %116 = load i32, ptr addrspace(3) %115, align 4, !tbaa !3
  %117 = add nsw i32 %116, %113
  %118 = getelementptr inbounds nuw i32, ptr addrspace(3) @compact.kept_by_team, i32 %88
  %119 = getelementptr inbounds nuw i8, ptr addrspace(3) %118, i32 28
  %120 = load i32, ptr addrspace(3) %119, align 4, !tbaa !3
  %121 = add nsw i32 %120, %117
  %122 = add nuw nsw i32 %88, 8
  %123 = add i32 %90, 8
  %124 = icmp eq i32 %123, %68
  br i1 %124, label %69, label %87, !llvm.loop !12

125:                                              ; preds = %85
  %126 = add i32 %8, -1
  %127 = add i32 %126, %86
  %128 = zext i32 %127 to i64
  %129 = getelementptr inbounds nuw float, ptr addrspace(1) %2, i64 %128
  store float %12, ptr addrspace(1) %129, align 4, !tbaa !7
  br label %130

130:                                              ; preds = %125, %85
  %131 = icmp eq i32 %5, 255
  br i1 %131, label %132, label %135

132:                                              ; preds = %130
  %133 = sext i32 %7 to i64
  %134 = getelementptr inbounds i32, ptr addrspace(1) %3, i64 %133
  store i32 %86, ptr addrspace(1) %134, align 4, !tbaa !3
  br label %135

135:                                              ; preds = %132, %130
  ret void
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.x() #1

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind willreturn memory(none)
declare i32 @llvm.amdgcn.mbcnt.hi(i32, i32) #2

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind willreturn memory(none)
declare i32 @llvm.amdgcn.mbcnt.lo(i32, i32) #2

; Function Attrs: convergent mustprogress nocallback nofree nounwind willreturn memory(none)
declare i32 @llvm.amdgcn.ds.bpermute(i32, i32) #3

; Function Attrs: convergent mustprogress nocallback nofree nounwind willreturn
declare void @llvm.amdgcn.s.barrier() #4

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: write)
declare void @llvm.assume(i1 noundef) #5

attributes #0 = { convergent nofree norecurse nounwind "amdgpu-flat-work-group-size"="1,256" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "no-builtins" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="false" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #2 = { mustprogress nocallback nocreateundeforpoison nofree nosync nounwind willreturn memory(none) }
attributes #3 = { convergent mustprogress nocallback nofree nounwind willreturn memory(none) }
attributes #4 = { convergent mustprogress nocallback nofree nounwind willreturn }
attributes #5 = { nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: write) }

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
!11 = !{!"llvm.loop.unroll.disable"}
!12 = distinct !{!12, !13}
!13 = !{!"llvm.loop.mustprogress"}
