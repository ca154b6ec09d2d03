; ModuleID = 'nearest.c'
source_filename = "nearest.c"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: readwrite)
define protected amdgpu_kernel void @nearest(i32 noundef %0, ptr addrspace(1) noalias noundef readonly captures(none) %1, ptr addrspace(1) noalias noundef readonly captures(none) %2, ptr addrspace(1) noalias noundef writeonly captures(none) %3) local_unnamed_addr #0 {
  %5 = tail call align 8 dereferenceable(256) ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %6 = getelementptr inbounds nuw i8, ptr addrspace(4) %5, i64 12
  %7 = load i16, ptr addrspace(4) %6, align 4, !range !7, !invariant.load !8, !noundef !8
  %8 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %9 = zext nneg i16 %7 to i32
  %10 = mul nsw i32 %8, %9
  %11 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %12 = add nsw i32 %10, %11
  %13 = icmp sgt i32 %0, 0
  br i1 %13, label %14, label %49

14:                                               ; preds = %4
  %15 = mul nsw i32 %12, 3
  %16 = sext i32 %15 to i64
  %17 = getelementptr inbounds i16, ptr addrspace(1) %2, i64 %16
  %18 = load i16, ptr addrspace(1) %17, align 2, !tbaa !9
  %19 = sext i16 %18 to i32
  %20 = sext i32 %15 to i64
  %21 = getelementptr i16, ptr addrspace(1) %2, i64 %20
  %22 = getelementptr i8, ptr addrspace(1) %21, i64 2
  %23 = load <2 x i16>, ptr addrspace(1) %22, align 2, !tbaa !9
  %24 = sext <2 x i16> %23 to <2 x i32>
  br label %25

25:                                               ; preds = %14, %125
  %26 = phi i32 [ 0, %14 ], [ %128, %125 ]
  %27 = phi <8 x i32> [ splat (i32 2147483647), %14 ], [ %127, %125 ]
  %28 = phi <8 x i32> [ splat (i32 -1), %14 ], [ %126, %125 ]
  %29 = mul nuw nsw i32 %26, 3
  %30 = zext nneg i32 %29 to i64
  %31 = getelementptr inbounds nuw i16, ptr addrspace(1) %1, i64 %30
  %32 = load i16, ptr addrspace(1) %31, align 2, !tbaa !9, !amdgpu.noclobber !8
  %33 = sext i16 %32 to i32
  %34 = sub nsw i32 %33, %19
  %35 = mul nsw i32 %34, %34
  %36 = zext nneg i32 %29 to i64
  %37 = getelementptr inbounds nuw i16, ptr addrspace(1) %1, i64 %36
  %38 = getelementptr inbounds nuw i8, ptr addrspace(1) %37, i64 2
  %39 = load <2 x i16>, ptr addrspace(1) %38, align 2, !tbaa !9
  %40 = sext <2 x i16> %39 to <2 x i32>
  %41 = sub nsw <2 x i32> %40, %24
  %42 = mul nsw <2 x i32> %41, %41
  %43 = extractelement <2 x i32> %42, i64 0
  %44 = add nuw nsw i32 %43, %35
  %45 = extractelement <2 x i32> %42, i64 1
  %46 = add nuw nsw i32 %45, %44
  %47 = extractelement <8 x i32> %27, i64 7
  %48 = icmp slt i32 %46, %47
  br i1 %48, label %83, label %125

49:                                               ; preds = %125, %4
  %50 = phi <8 x i32> [ splat (i32 -1), %4 ], [ %126, %125 ]
  %51 = shl nsw i32 %12, 3
  %52 = extractelement <8 x i32> %50, i64 0
  %53 = sext i32 %51 to i64
  %54 = getelementptr inbounds i32, ptr addrspace(1) %3, i64 %53
  store i32 %52, ptr addrspace(1) %54, align 4, !tbaa !3
  %55 = extractelement <8 x i32> %50, i64 1
  %56 = sext i32 %51 to i64
  %57 = getelementptr i32, ptr addrspace(1) %3, i64 %56
  %58 = getelementptr i8, ptr addrspace(1) %57, i64 4
  store i32 %55, ptr addrspace(1) %58, align 4, !tbaa !3
  %59 = extractelement <8 x i32> %50, i64 2
  %60 = sext i32 %51 to i64
  %61 = getelementptr i32, ptr addrspace(1) %3, i64 %60
  %62 = getelementptr i8, ptr addrspace(1) %61, i64 8
  store i32 %59, ptr addrspace(1) %62, align 4, !tbaa !3
  %63 = extractelement <8 x i32> %50, i64 3
  %64 = sext i32 %51 to i64
  %65 = getelementptr i32, ptr addrspace(1) %3, i64 %64
  %66 = getelementptr i8, ptr addrspace(1) %65, i64 12
  store i32 %63, ptr addrspace(1) %66, align 4, !tbaa !3
  %67 = extractelement <8 x i32> %50, i64 4
  %68 = sext i32 %51 to i64
  %69 = getelementptr i32, ptr addrspace(1) %3, i64 %68
  %70 = getelementptr i8, ptr addrspace(1) %69, i64 16
  store i32 %67, ptr addrspace(1) %70, align 4, !tbaa !3
  %71 = extractelement <8 x i32> %50, i64 5
  %72 = sext i32 %51 to i64
  %73 = getelementptr i32, ptr addrspace(1) %3, i64 %72
  %74 = getelementptr i8, ptr addrspace(1) %73, i64 20
  store i32 %71, ptr addrspace(1) %74, align 4, !tbaa !3
  %75 = extractelement <8 x i32> %50, i64 6
  %76 = sext i32 %51 to i64
  %77 = getelementptr i32, ptr addrspace(1) %3, i64 %76
  %78 = getelementptr i8, ptr addrspace(1) %77, i64 24
  store i32 %75, ptr addrspace(1) %78, align 4, !tbaa !3
  %79 = extractelement <8 x i32> %50, i64 7
  %80 = sext i32 %51 to i64
  %81 = getelementptr i32, ptr addrspace(1) %3, i64 %80
  %82 = getelementptr i8, ptr addrspace(1) %81, i64 28
  store i32 %79, ptr addrspace(1) %82, align 4, !tbaa !3
  ret void

83:                                               ; preds = %25
  %84 = extractelement <8 x i32> %27, i64 6
  %85 = icmp sgt i32 %84, %46
  br i1 %85, label %86, label %119

86:                                               ; preds = %83
  %87 = shufflevector <8 x i32> %27, <8 x i32> poison, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 6>
  %88 = shufflevector <8 x i32> %28, <8 x i32> poison, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 6>
  %89 = extractelement <8 x i32> %27, i64 5
  %90 = icmp sgt i32 %89, %46
  br i1 %90, label %91, label %119

91:                                               ; preds = %86
  %92 = shufflevector <8 x i32> %27, <8 x i32> poison, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 5, i32 6>
  %93 = shufflevector <8 x i32> %28, <8 x i32> poison, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 5, i32 6>
  %94 = extractelement <8 x i32> %27, i64 4
  %95 = icmp sgt i32 %94, %46
  br i1 %95, label %96, label %119

96:                                               ; preds = %91
  %97 = shufflevector <8 x i32> %27, <8 x i32> poison, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 4, i32 5, i32 6>
  %98 = shufflevector <8 x i32> %28, <8 x i32> poison, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 4, i32 5, i32 6>
  %99 = extractelement <8 x i32> %27, i64 3
  %100 = icmp sgt i32 %99, %46
  br i1 %100, label %101, label %119

101:                                              ; preds = %96
  %102 = shufflevector <8 x i32> %27, <8 x i32> poison, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 3, i32 4, i32 5, i32 6>
  %103 = shufflevector <8 x i32> %28, <8 x i32> poison, <8 x i32> <i32 0, i32 1, i32 2, i32 3, i32 3, i32 4, i32 5, i32 6>
  %104 = extractelement <8 x i32> %27, i64 2
  %105 = icmp sgt i32 %104, %46
  br i1 %105, label %106, label %119

106:                                              ; preds = %101
  %107 = shufflevector <8 x i32> %27, <8 x i32> poison, <8 x i32> <i32 0, i32 1, i32 2, i32 2, i32 3, i32 4, i32 5, i32 6>
  %108 = shufflevector <8 x i32> %28, <8 x i32> poison, <8 x i32> <i32 0, i32 1, i32 2, i32 2, i32 3, i32 4, i32 5, i32 6>
  %109 = extractelement <8 x i32> %27, i64 1
  %110 = icmp sgt i32 %109, %46
  br i1 %110, label %111, label %119

111:                                              ; preds = %106
  %112 = shufflevector <8 x i32> %27, <8 x i32> poison, <8 x i32> <i32 0, i32 1, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6>
  %113 = shufflevector <8 x i32> %28, <8 x i32> poison, <8 x i32> <i32 0, i32 1, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6>
  %114 = extractelement <8 x i32> %27, i64 0
  %115 = icmp sgt i32 %114, %46
  br i1 %115, label %116, label %119

116:                                              ; preds = %111
  %117 = shufflevector <8 x i32> %27, <8 x i32> poison, <8 x i32> <i32 0, i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6>
  %118 = shufflevector <8 x i32> %28, <8 x i32> poison, <8 x i32> <i32 0, i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6>
  br label %119

119:                                              ; preds = %116, %111, %106, %101, %96, %91, %86, %83
  %120 = phi <8 x i32> [ %118, %116 ], [ %28, %83 ], [ %88, %86 ], [ %113, %111 ], [ %93, %91 ], [ %103, %101 ], [ %98, %96 ], [ %108, %106 ]
  %121 = phi <8 x i32> [ %117, %116 ], [ %27, %83 ], [ %87, %86 ], [ %112, %111 ], [ %92, %91 ], [ %102, %101 ], [ %97, %96 ], [ %107, %106 ]
  %122 = phi i32 [ 0, %116 ], [ 7, %83 ], [ 6, %86 ], [ 1, %111 ], [ 5, %91 ], [ 3, %101 ], [ 4, %96 ], [ 2, %106 ]
  %123 = insertelement <8 x i32> %121, i32 %46, i32 %122
  %124 = insertelement <8 x i32> %120, i32 %26, i32 %122
  br label %125

125:                                              ; preds = %25, %119
  %126 = phi <8 x i32> [ %28, %25 ], [ %124, %119 ]
  %127 = phi <8 x i32> [ %27, %25 ], [ %123, %119 ]
  %128 = add nuw nsw i32 %26, 1
  %129 = icmp eq i32 %128, %0
  br i1 %129, label %49, label %25, !llvm.loop !11
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.x() #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef align 4 ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr() #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #1

attributes #0 = { nofree norecurse nosync nounwind memory(argmem: readwrite) "amdgpu-flat-work-group-size"="1,64" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "no-builtins" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="false" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }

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
!10 = !{!"short", !5, i64 0}
!11 = distinct !{!11, !12}
!12 = !{!"llvm.loop.mustprogress"}
