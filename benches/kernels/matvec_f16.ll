; ModuleID = 'matvec_f16.c'
source_filename = "matvec_f16.c"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

; Function Attrs: convergent nofree norecurse nounwind memory(argmem: readwrite)
define protected amdgpu_kernel void @matvec_f16(i32 noundef %0, ptr addrspace(1) noalias noundef readonly captures(none) %1, ptr addrspace(1) noalias noundef readonly captures(none) %2, ptr addrspace(1) noalias noundef writeonly captures(none) %3) local_unnamed_addr #0 {
  %5 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %6 = tail call align 8 dereferenceable(256) ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %7 = getelementptr inbounds nuw i8, ptr addrspace(4) %6, i64 12
  %8 = load i16, ptr addrspace(4) %7, align 4, !range !7, !invariant.load !8, !noundef !8
  %9 = zext nneg i16 %8 to i32
  %10 = mul nsw i32 %5, %9
  %11 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %12 = add nsw i32 %10, %11
  %13 = sdiv i32 %12, 32
  %14 = and i32 %11, 31
  %15 = icmp slt i32 %14, %0
  br i1 %15, label %16, label %18

16:                                               ; preds = %4
  %17 = mul nsw i32 %13, %0
  br label %57

18:                                               ; preds = %57, %4
  %19 = phi float [ 0.000000e+00, %4 ], [ %72, %57 ]
  %20 = tail call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %21 = tail call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %20)
  %22 = and i32 %21, -32
  %23 = bitcast float %19 to i32
  %24 = or disjoint i32 %14, %22
  %25 = shl i32 %24, 2
  %26 = xor i32 %25, 64
  %27 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %26, i32 %23)
  %28 = bitcast i32 %27 to float
  %29 = fadd float %19, %28
  %30 = bitcast float %29 to i32
  %31 = or disjoint i32 %14, %22
  %32 = shl i32 %31, 2
  %33 = xor i32 %32, 32
  %34 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %33, i32 %30)
  %35 = bitcast i32 %34 to float
  %36 = fadd float %29, %35
  %37 = bitcast float %36 to i32
  %38 = or disjoint i32 %14, %22
  %39 = shl i32 %38, 2
  %40 = xor i32 %39, 16
  %41 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %40, i32 %37)
  %42 = bitcast i32 %41 to float
  %43 = fadd float %36, %42
  %44 = bitcast float %43 to i32
  %45 = or disjoint i32 %14, %22
  %46 = shl i32 %45, 2
  %47 = xor i32 %46, 8
  %48 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %47, i32 %44)
  %49 = bitcast i32 %48 to float
  %50 = fadd float %43, %49
  %51 = bitcast float %50 to i32
  %52 = or disjoint i32 %14, %22
  %53 = shl i32 %52, 2
  %54 = xor i32 %53, 4
  %55 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %54, i32 %51)
  %56 = icmp eq i32 %14, 0
  br i1 %56, label %75, label %80

57:                                               ; preds = %16, %57
  %58 = phi float [ 0.000000e+00, %16 ], [ %72, %57 ]
  %59 = phi i32 [ %14, %16 ], [ %73, %57 ]
  %60 = add nsw i32 %59, %17
  %61 = sext i32 %60 to i64
  %62 = getelementptr inbounds <2 x half>, ptr addrspace(1) %1, i64 %61
  %63 = load <2 x half>, ptr addrspace(1) %62, align 4, !tbaa !9, !amdgpu.noclobber !8
  %64 = zext nneg i32 %59 to i64
  %65 = getelementptr inbounds nuw <2 x half>, ptr addrspace(1) %2, i64 %64
  %66 = load <2 x half>, ptr addrspace(1) %65, align 4, !tbaa !9, !amdgpu.noclobber !8
  %67 = fmul <2 x half> %63, %66
  %68 = fpext <2 x half> %67 to <2 x float>
  %69 = extractelement <2 x float> %68, i64 0
  %70 = extractelement <2 x float> %68, i64 1
  %71 = fadd float %69, %70
  %72 = fadd float %58, %71
  %73 = add nuw nsw i32 %59, 32
  %74 = icmp slt i32 %73, %0
  br i1 %74, label %57, label %18, !llvm.loop !10

75:                                               ; preds = %18
  %76 = bitcast i32 %55 to float
  %77 = fadd float %50, %76
  %78 = sext i32 %13 to i64
  %79 = getelementptr inbounds float, ptr addrspace(1) %3, i64 %78
  store float %77, ptr addrspace(1) %79, align 4, !tbaa !12
  br label %80

80:                                               ; preds = %75, %18
  ret void
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.x() #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef align 4 ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr() #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #1

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind willreturn memory(none)
declare i32 @llvm.amdgcn.mbcnt.hi(i32, i32) #2

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind willreturn memory(none)
declare i32 @llvm.amdgcn.mbcnt.lo(i32, i32) #2

; Function Attrs: convergent mustprogress nocallback nofree nounwind willreturn memory(none)
declare i32 @llvm.amdgcn.ds.bpermute(i32, i32) #3

attributes #0 = { convergent nofree norecurse nounwind memory(argmem: readwrite) "amdgpu-flat-work-group-size"="1,128" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "no-builtins" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="false" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #2 = { mustprogress nocallback nocreateundeforpoison nofree nosync nounwind willreturn memory(none) }
attributes #3 = { convergent mustprogress nocallback nofree nounwind willreturn memory(none) }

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
!12 = !{!13, !13, i64 0}
!13 = !{!"float", !5, i64 0}
