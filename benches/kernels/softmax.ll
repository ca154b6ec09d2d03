; ModuleID = 'softmax.c'
source_filename = "softmax.c"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

; Function Attrs: convergent nofree norecurse nounwind memory(argmem: readwrite)
define protected amdgpu_kernel void @softmax(i32 noundef %0, ptr addrspace(1) noalias noundef readonly captures(none) %1, ptr addrspace(1) noalias noundef writeonly captures(none) %2) local_unnamed_addr #0 {
  %4 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %5 = tail call align 8 dereferenceable(256) ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %6 = getelementptr inbounds nuw i8, ptr addrspace(4) %5, i64 12
  %7 = load i16, ptr addrspace(4) %6, align 4, !range !7, !invariant.load !8, !noundef !8
  %8 = zext nneg i16 %7 to i32
  %9 = mul nsw i32 %4, %8
  %10 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %11 = add nsw i32 %9, %10
  %12 = sdiv i32 %11, 32
  %13 = mul nsw i32 %12, %0
  %14 = and i32 %10, 31
  %15 = icmp slt i32 %14, %0
  br i1 %15, label %56, label %16

16:                                               ; preds = %56, %3
  %17 = phi float [ 0xFFF0000000000000, %3 ], [ %63, %56 ]
  %18 = tail call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %19 = tail call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %18)
  %20 = and i32 %19, -32
  %21 = bitcast float %17 to i32
  %22 = or disjoint i32 %14, %20
  %23 = shl i32 %22, 2
  %24 = xor i32 %23, 64
  %25 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %24, i32 %21)
  %26 = bitcast i32 %25 to float
  %27 = tail call float @llvm.maxnum.f32(float %17, float %26)
  %28 = bitcast float %27 to i32
  %29 = or disjoint i32 %14, %20
  %30 = shl i32 %29, 2
  %31 = xor i32 %30, 32
  %32 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %31, i32 %28)
  %33 = bitcast i32 %32 to float
  %34 = tail call float @llvm.maxnum.f32(float %27, float %33)
  %35 = bitcast float %34 to i32
  %36 = or disjoint i32 %14, %20
  %37 = shl i32 %36, 2
  %38 = xor i32 %37, 16
  %39 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %38, i32 %35)
  %40 = bitcast i32 %39 to float
  %41 = tail call float @llvm.maxnum.f32(float %34, float %40)
  %42 = bitcast float %41 to i32
  %43 = or disjoint i32 %14, %20
  %44 = shl i32 %43, 2
  %45 = xor i32 %44, 8
  %46 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %45, i32 %42)
  %47 = bitcast i32 %46 to float
  %48 = tail call float @llvm.maxnum.f32(float %41, float %47)
  %49 = bitcast float %48 to i32
  %50 = or disjoint i32 %14, %20
  %51 = shl i32 %50, 2
  %52 = xor i32 %51, 4
  %53 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %52, i32 %49)
  %54 = bitcast i32 %53 to float
  %55 = tail call float @llvm.maxnum.f32(float %48, float %54)
  br i1 %15, label %89, label %66

56:                                               ; preds = %3, %56
  %57 = phi float [ %63, %56 ], [ 0xFFF0000000000000, %3 ]
  %58 = phi i32 [ %64, %56 ], [ %14, %3 ]
  %59 = add nsw i32 %58, %13
  %60 = sext i32 %59 to i64
  %61 = getelementptr inbounds float, ptr addrspace(1) %1, i64 %60
  %62 = load float, ptr addrspace(1) %61, align 4, !tbaa !9, !amdgpu.noclobber !8
  %63 = tail call float @llvm.maxnum.f32(float %57, float %62)
  %64 = add nuw nsw i32 %58, 32
  %65 = icmp slt i32 %64, %0
  br i1 %65, label %56, label %16, !llvm.loop !11

66:                                               ; preds = %89, %16
  %67 = phi float [ 0.000000e+00, %16 ], [ %98, %89 ]
  %68 = bitcast float %67 to i32
  %69 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %24, i32 %68)
  %70 = bitcast i32 %69 to float
  %71 = fadd float %67, %70
  %72 = bitcast float %71 to i32
  %73 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %31, i32 %72)
  %74 = bitcast i32 %73 to float
  %75 = fadd float %71, %74
  %76 = bitcast float %75 to i32
  %77 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %38, i32 %76)
  %78 = bitcast i32 %77 to float
  %79 = fadd float %75, %78
  %80 = bitcast float %79 to i32
  %81 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %45, i32 %80)
  %82 = bitcast i32 %81 to float
  %83 = fadd float %79, %82
  %84 = bitcast float %83 to i32
  %85 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %52, i32 %84)
  %86 = bitcast i32 %85 to float
  %87 = fadd float %83, %86
  %88 = fdiv float 1.000000e+00, %87
  br i1 %15, label %102, label %101

89:                                               ; preds = %16, %89
  %90 = phi i32 [ %99, %89 ], [ %14, %16 ]
  %91 = phi float [ %98, %89 ], [ 0.000000e+00, %16 ]
  %92 = add nsw i32 %90, %13
  %93 = sext i32 %92 to i64
  %94 = getelementptr inbounds float, ptr addrspace(1) %1, i64 %93
  %95 = load float, ptr addrspace(1) %94, align 4, !tbaa !9, !amdgpu.noclobber !8
  %96 = fsub float %95, %55
  %97 = tail call float @llvm.exp.f32(float %96)
  %98 = fadd float %91, %97
  %99 = add nuw nsw i32 %90, 32
  %100 = icmp slt i32 %99, %0
  br i1 %100, label %89, label %66, !llvm.loop !13

101:                                              ; preds = %102, %66
  ret void

102:                                              ; preds = %66, %102
  %103 = phi i32 [ %112, %102 ], [ %14, %66 ]
  %104 = add nsw i32 %103, %13
  %105 = sext i32 %104 to i64
  %106 = getelementptr inbounds float, ptr addrspace(1) %1, i64 %105
  %107 = load float, ptr addrspace(1) %106, align 4, !tbaa !9, !amdgpu.noclobber !8
  %108 = fsub float %107, %55
  %109 = tail call float @llvm.exp.f32(float %108)
  %110 = fmul float %88, %109
  %111 = getelementptr inbounds float, ptr addrspace(1) %2, i64 %105
  store float %110, ptr addrspace(1) %111, align 4, !tbaa !9
  %112 = add nuw nsw i32 %103, 32
  %113 = icmp slt i32 %112, %0
  br i1 %113, label %102, label %101, !llvm.loop !14
}

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.maxnum.f32(float, float) #1

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.exp.f32(float) #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.x() #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef align 4 ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr() #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #2

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind willreturn memory(none)
declare i32 @llvm.amdgcn.mbcnt.hi(i32, i32) #3

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind willreturn memory(none)
declare i32 @llvm.amdgcn.mbcnt.lo(i32, i32) #3

; Function Attrs: convergent mustprogress nocallback nofree nounwind willreturn memory(none)
declare i32 @llvm.amdgcn.ds.bpermute(i32, i32) #4

attributes #0 = { convergent nofree norecurse nounwind memory(argmem: readwrite) "amdgpu-flat-work-group-size"="1,128" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "no-builtins" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="false" }
attributes #1 = { mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #2 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #3 = { mustprogress nocallback nocreateundeforpoison nofree nosync nounwind willreturn memory(none) }
attributes #4 = { convergent mustprogress nocallback nofree nounwind willreturn memory(none) }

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
!11 = distinct !{!11, !12}
!12 = !{!"llvm.loop.mustprogress"}
!13 = distinct !{!13, !12}
!14 = distinct !{!14, !12}
