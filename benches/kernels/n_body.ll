; ModuleID = 'n_body.c'
source_filename = "n_body.c"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

@n_body.tile = internal unnamed_addr addrspace(3) global [64 x <4 x float>] undef, align 16

; Function Attrs: convergent nofree norecurse nounwind
define protected amdgpu_kernel void @n_body(i32 noundef %0, float noundef %1, ptr addrspace(1) noalias noundef readonly captures(none) %2, ptr addrspace(1) noalias noundef writeonly captures(none) %3) local_unnamed_addr #0 {
  %5 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %6 = tail call align 8 dereferenceable(256) ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %7 = getelementptr inbounds nuw i8, ptr addrspace(4) %6, i64 12
  %8 = load i16, ptr addrspace(4) %7, align 4, !range !7, !invariant.load !8, !noundef !8
  %9 = zext nneg i16 %8 to i32
  %10 = mul nsw i32 %5, %9
  %11 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %12 = add nsw i32 %10, %11
  %13 = sext i32 %12 to i64
  %14 = getelementptr inbounds <4 x float>, ptr addrspace(1) %2, i64 %13
  %15 = load <4 x float>, ptr addrspace(1) %14, align 16, !tbaa !9, !amdgpu.noclobber !8
  %16 = icmp sgt i32 %0, 0
  br i1 %16, label %17, label %19

17:                                               ; preds = %4
  %18 = getelementptr inbounds nuw <4 x float>, ptr addrspace(3) @n_body.tile, i32 %11
  br label %22

19:                                               ; preds = %29, %4
  %20 = phi <4 x float> [ zeroinitializer, %4 ], [ %109, %29 ]
  %21 = getelementptr inbounds <4 x float>, ptr addrspace(1) %3, i64 %13
  store <4 x float> %20, ptr addrspace(1) %21, align 16, !tbaa !9
  ret void

22:                                               ; preds = %17, %29
  %23 = phi <4 x float> [ zeroinitializer, %17 ], [ %109, %29 ]
  %24 = phi i32 [ 0, %17 ], [ %30, %29 ]
  %25 = add nuw nsw i32 %24, %11
  %26 = zext nneg i32 %25 to i64
  %27 = getelementptr inbounds nuw <4 x float>, ptr addrspace(1) %2, i64 %26
  %28 = load <4 x float>, ptr addrspace(1) %27, align 16, !tbaa !9, !amdgpu.noclobber !8
  store <4 x float> %28, ptr addrspace(3) %18, align 16, !tbaa !9
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  br label %32

29:                                               ; preds = %32
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %30 = add nuw nsw i32 %24, 64
  %31 = icmp slt i32 %30, %0
  br i1 %31, label %22, label %19, !llvm.loop !10

32:                                               ; preds = %32, %22
  %33 = phi <4 x float> [ %23, %22 ], [ %109, %32 ]
  %34 = phi i32 [ 0, %22 ], [ %110, %32 ]
  %35 = getelementptr inbounds nuw <4 x float>, ptr addrspace(3) @n_body.tile, i32 %34
  %36 = load <4 x float>, ptr addrspace(3) %35, align 16, !tbaa !9
  %37 = fsub <4 x float> %36, %15
  %38 = extractelement <4 x float> %37, i64 0
  %39 = extractelement <4 x float> %37, i64 1
  %40 = fmul float %39, %39
  %41 = tail call float @llvm.fmuladd.f32(float %38, float %38, float %40)
  %42 = extractelement <4 x float> %37, i64 2
  %43 = tail call float @llvm.fmuladd.f32(float %42, float %42, float %41)
  %44 = fadd float %1, %43
  %45 = extractelement <4 x float> %36, i64 3
  %46 = tail call float @llvm.sqrt.f32(float %44)
  %47 = fmul float %44, %46
  %48 = fdiv float %45, %47
  %49 = insertelement <3 x float> poison, float %48, i64 0
  %50 = shufflevector <3 x float> %49, <3 x float> poison, <4 x i32> zeroinitializer
  %51 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %37, <4 x float> %50, <4 x float> %33)
  %52 = shufflevector <4 x float> %51, <4 x float> %33, <4 x i32> <i32 0, i32 1, i32 2, i32 7>
  %53 = getelementptr inbounds nuw <4 x float>, ptr addrspace(3) @n_body.tile, i32 %34
  %54 = getelementptr inbounds nuw i8, ptr addrspace(3) %53, i32 16
  %55 = load <4 x float>, ptr addrspace(3) %54, align 16, !tbaa !9
  %56 = fsub <4 x float> %55, %15
  %57 = extractelement <4 x float> %56, i64 0
  %58 = extractelement <4 x float> %56, i64 1
  %59 = fmul float %58, %58
  %60 = tail call float @llvm.fmuladd.f32(float %57, float %57, float %59)
  %61 = extractelement <4 x float> %56, i64 2
  %62 = tail call float @llvm.fmuladd.f32(float %61, float %61, float %60)
  %63 = fadd float %1, %62
  %64 = extractelement <4 x float> %55, i64 3
  %65 = tail call float @llvm.sqrt.f32(float %63)
  %66 = fmul float %63, %65
  %67 = fdiv float %64, %66
  %68 = insertelement <3 x float> poison, float %67, i64 0
  %69 = shufflevector <3 x float> %68, <3 x float> poison, <4 x i32> zeroinitializer
  %70 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %56, <4 x float> %69, <4 x float> %52)
  %71 = shufflevector <4 x float> %70, <4 x float> %52, <4 x i32> <i32 0, i32 1, i32 2, i32 7>
  %72 = getelementptr inbounds nuw <4 x float>, ptr addrspace(3) @n_body.tile, i32 %34
  %73 = getelementptr inbounds nuw i8, ptr addrspace(3) %72, i32 32
  %74 = load <4 x float>, ptr addrspace(3) %73, align 16, !tbaa !9
  %75 = fsub <4 x float> %74, %15
  %76 = extractelement <4 x float> %75, i64 0
  %77 = extractelement <4 x float> %75, i64 1
  %78 = fmul float %77, %77
  %79 = tail call float @llvm.fmuladd.f32(float %76, float %76, float %78)
  %80 = extractelement <4 x float> %75, i64 2
  %81 = tail call float @llvm.fmuladd.f32(float %80, float %80, float %79)
  %82 = fadd float %1, %81
  %83 = extractelement <4 x float> %74, i64 3
  %84 = tail call float @llvm.sqrt.f32(float %82)
  %85 = fmul float %82, %84
  %86 = fdiv float %83, %85
  %87 = insertelement <3 x float> poison, float %86, i64 0
  %88 = shufflevector <3 x float> %87, <3 x float> poison, <4 x i32> zeroinitializer
  %89 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %75, <4 x float> %88, <4 x float> %71)
  %90 = shufflevector <4 x float> %89, <4 x float> %71, <4 x i32> <i32 0, i32 1, i32 2, i32 7>
  %91 = getelementptr inbounds nuw <4 x float>, ptr addrspace(3) @n_body.tile, i32 %34
  %92 = getelementptr inbounds nuw i8, ptr addrspace(3) %91, i32 48
  %93 = load <4 x float>, ptr addrspace(3) %92, align 16, !tbaa !9
  %94 = fsub <4 x float> %93, %15
  %95 = extractelement <4 x float> %94, i64 0
  %96 = extractelement <4 x float> %94, i64 1
  %97 = fmul float %96, %96
  %98 = tail call float @llvm.fmuladd.f32(float %95, float %95, float %97)
  %99 = extractelement <4 x float> %94, i64 2
  %100 = tail call float @llvm.fmuladd.f32(float %99, float %99, float %98)
  %101 = fadd float %1, %100
  %102 = extractelement <4 x float> %93, i64 3
  %103 = tail call float @llvm.sqrt.f32(float %101)
  %104 = fmul float %101, %103
  %105 = fdiv float %102, %104
  %106 = insertelement <3 x float> poison, float %105, i64 0
  %107 = shufflevector <3 x float> %106, <3 x float> poison, <4 x i32> zeroinitializer
  %108 = tail call <4 x float> @llvm.fmuladd.v4f32(<4 x float> %94, <4 x float> %107, <4 x float> %90)
  %109 = shufflevector <4 x float> %108, <4 x float> %90, <4 x i32> <i32 0, i32 1, i32 2, i32 7>
  %110 = add nuw nsw i32 %34, 4
  %111 = icmp eq i32 %110, 64
  br i1 %111, label %29, label %32, !llvm.loop !12
}

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.fmuladd.f32(float, float, float) #1

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.sqrt.f32(float) #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.x() #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef align 4 ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr() #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #2

; Function Attrs: convergent mustprogress nocallback nofree nounwind willreturn
declare void @llvm.amdgcn.s.barrier() #3

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare <4 x float> @llvm.fmuladd.v4f32(<4 x float>, <4 x float>, <4 x float>) #4

attributes #0 = { convergent nofree norecurse nounwind "amdgpu-flat-work-group-size"="1,64" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "no-builtins" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="false" }
attributes #1 = { mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #2 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #3 = { convergent mustprogress nocallback nofree nounwind willreturn }
attributes #4 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }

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
!10 = distinct !{!10, !11}
!11 = !{!"llvm.loop.mustprogress"}
!12 = distinct !{!12, !11, !13}
!13 = !{!"llvm.loop.unroll.disable"}
