; ModuleID = 'reduce_tree.c'
source_filename = "reduce_tree.c"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

@reduce_tree.partial = internal unnamed_addr addrspace(3) global [256 x float] undef, align 4

; Function Attrs: convergent nofree norecurse nounwind
define protected amdgpu_kernel void @reduce_tree(i32 noundef %0, i32 noundef %1, ptr addrspace(1) noalias noundef readonly captures(none) %2, ptr addrspace(1) noalias noundef writeonly captures(none) %3) local_unnamed_addr #0 {
  %5 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %6 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %7 = shl nsw i32 %6, 8
  %8 = add nsw i32 %7, %5
  %9 = icmp slt i32 %8, %0
  br i1 %9, label %14, label %10

10:                                               ; preds = %14, %4
  %11 = phi float [ 0.000000e+00, %4 ], [ %20, %14 ]
  %12 = getelementptr inbounds nuw float, ptr addrspace(3) @reduce_tree.partial, i32 %5
  store float %11, ptr addrspace(3) %12, align 4, !tbaa !7
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %13 = icmp samesign ult i32 %5, 128
  br i1 %13, label %23, label %28

14:                                               ; preds = %4, %14
  %15 = phi i32 [ %21, %14 ], [ %8, %4 ]
  %16 = phi float [ %20, %14 ], [ 0.000000e+00, %4 ]
  %17 = sext i32 %15 to i64
  %18 = getelementptr inbounds float, ptr addrspace(1) %2, i64 %17
  %19 = load float, ptr addrspace(1) %18, align 4, !tbaa !7, !amdgpu.noclobber !9
  %20 = fadd float %16, %19
  %21 = add nsw i32 %15, %1
  %22 = icmp slt i32 %21, %0
  br i1 %22, label %14, label %10, !llvm.loop !10

23:                                               ; preds = %10
  %24 = getelementptr inbounds nuw i8, ptr addrspace(3) %12, i32 512
  %25 = load float, ptr addrspace(3) %24, align 4, !tbaa !7
  %26 = load float, ptr addrspace(3) %12, align 4, !tbaa !7
  %27 = fadd float %25, %26
  store float %27, ptr addrspace(3) %12, align 4, !tbaa !7
  br label %28

28:                                               ; preds = %10, %23
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %29 = icmp samesign ult i32 %5, 64
  br i1 %29, label %30, label %35

30:                                               ; preds = %28
  %31 = getelementptr inbounds nuw i8, ptr addrspace(3) %12, i32 256
  %32 = load float, ptr addrspace(3) %31, align 4, !tbaa !7
  %33 = load float, ptr addrspace(3) %12, align 4, !tbaa !7
  %34 = fadd float %32, %33
  store float %34, ptr addrspace(3) %12, align 4, !tbaa !7
  br label %35

35:                                               ; preds = %30, %28
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %36 = icmp samesign ult i32 %5, 32
  br i1 %36, label %37, label %42

37:                                               ; preds = %35
  %38 = getelementptr inbounds nuw i8, ptr addrspace(3) %12, i32 128
  %39 = load float, ptr addrspace(3) %38, align 4, !tbaa !7
  %40 = load float, ptr addrspace(3) %12, align 4, !tbaa !7
  %41 = fadd float %39, %40
  store float %41, ptr addrspace(3) %12, align 4, !tbaa !7
  br label %42

42:                                               ; preds = %37, %35
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %43 = icmp samesign ult i32 %5, 16
  br i1 %43, label %44, label %49

44:                                               ; preds = %42
  %45 = getelementptr inbounds nuw i8, ptr addrspace(3) %12, i32 64
  %46 = load float, ptr addrspace(3) %45, align 4, !tbaa !7
  %47 = load float, ptr addrspace(3) %12, align 4, !tbaa !7
  %48 = fadd float %46, %47
  store float %48, ptr addrspace(3) %12, align 4, !tbaa !7
  br label %49

49:                                               ; preds = %44, %42
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %50 = icmp samesign ult i32 %5, 8
  br i1 %50, label %51, label %56

51:                                               ; preds = %49
  %52 = getelementptr inbounds nuw i8, ptr addrspace(3) %12, i32 32
  %53 = load float, ptr addrspace(3) %52, align 4, !tbaa !7
  %54 = load float, ptr addrspace(3) %12, align 4, !tbaa !7
  %55 = fadd float %53, %54
  store float %55, ptr addrspace(3) %12, align 4, !tbaa !7
  br label %56

56:                                               ; preds = %51, %49
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %57 = icmp samesign ult i32 %5, 4
  br i1 %57, label %58, label %63

58:                                               ; preds = %56
  %59 = getelementptr inbounds nuw i8, ptr addrspace(3) %12, i32 16
  %60 = load float, ptr addrspace(3) %59, align 4, !tbaa !7
  %61 = load float, ptr addrspace(3) %12, align 4, !tbaa !7
  %62 = fadd float %60, %61
  store float %62, ptr addrspace(3) %12, align 4, !tbaa !7
  br label %63

63:                                               ; preds = %58, %56
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %64 = icmp samesign ult i32 %5, 2
  br i1 %64, label %65, label %70

65:                                               ; preds = %63
  %66 = getelementptr inbounds nuw i8, ptr addrspace(3) %12, i32 8
  %67 = load float, ptr addrspace(3) %66, align 4, !tbaa !7
  %68 = load float, ptr addrspace(3) %12, align 4, !tbaa !7
  %69 = fadd float %67, %68
  store float %69, ptr addrspace(3) %12, align 4, !tbaa !7
  br label %70

70:                                               ; preds = %65, %63
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %71 = icmp eq i32 %5, 0
  br i1 %71, label %72, label %80

72:                                               ; preds = %70
  %73 = load <2 x float>, ptr addrspace(3) %12, align 4, !tbaa !7
  %74 = extractelement <2 x float> %73, i64 0
  %75 = extractelement <2 x float> %73, i64 1
  %76 = fadd float %75, %74
  store float %76, ptr addrspace(3) %12, align 4, !tbaa !7
  %77 = sext i32 %6 to i64
  %78 = getelementptr inbounds float, ptr addrspace(1) %3, i64 %77
  %79 = load float, ptr addrspace(3) @reduce_tree.partial, align 4, !tbaa !7
  store float %79, ptr addrspace(1) %78, align 4, !tbaa !7
  br label %80

80:                                               ; preds = %70, %72
  ret void
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.x() #1

; Function Attrs: convergent mustprogress nocallback nofree nounwind willreturn
declare void @llvm.amdgcn.s.barrier() #2

attributes #0 = { convergent nofree norecurse nounwind "amdgpu-flat-work-group-size"="1,256" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "no-builtins" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="false" }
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
!10 = distinct !{!10, !11}
!11 = !{!"llvm.loop.mustprogress"}
