; ModuleID = 'sobel.c'
source_filename = "sobel.c"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

; Function Attrs: mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: readwrite)
define protected amdgpu_kernel void @sobel(i32 noundef %0, i32 noundef %1, ptr addrspace(1) noalias noundef readonly captures(none) %2, ptr addrspace(1) noalias noundef writeonly captures(none) %3) local_unnamed_addr #0 {
  %5 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %6 = tail call align 8 ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %7 = getelementptr inbounds nuw i8, ptr addrspace(4) %6, i64 12
  %8 = load i16, ptr addrspace(4) %7, align 4, !range !7, !invariant.load !8, !noundef !8
  %9 = zext nneg i16 %8 to i32
  %10 = mul nsw i32 %5, %9
  %11 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %12 = add nsw i32 %10, %11
  %13 = tail call i32 @llvm.amdgcn.workgroup.id.y()
  %14 = getelementptr inbounds nuw i8, ptr addrspace(4) %6, i64 14
  %15 = load i16, ptr addrspace(4) %14, align 2, !range !7, !invariant.load !8, !noundef !8
  %16 = zext nneg i16 %15 to i32
  %17 = mul nsw i32 %13, %16
  %18 = tail call i32 @llvm.amdgcn.workitem.id.y()
  %19 = add nsw i32 %17, %18
  %20 = icmp sgt i32 %12, 0
  %21 = icmp sgt i32 %19, 0
  %22 = select i1 %20, i1 %21, i1 false
  %23 = add nsw i32 %0, -1
  %24 = icmp slt i32 %12, %23
  %25 = select i1 %22, i1 %24, i1 false
  %26 = add nsw i32 %1, -1
  %27 = icmp slt i32 %19, %26
  %28 = select i1 %25, i1 %27, i1 false
  br i1 %28, label %29, label %81

29:                                               ; preds = %4
  %30 = mul nsw i32 %19, %0
  %31 = sext i32 %30 to i64
  %32 = getelementptr inbounds i8, ptr addrspace(1) %2, i64 %31
  %33 = zext nneg i32 %12 to i64
  %34 = getelementptr inbounds nuw i8, ptr addrspace(1) %32, i64 %33
  %35 = sext i32 %0 to i64
  %36 = sub nsw i64 0, %35
  %37 = getelementptr inbounds i8, ptr addrspace(1) %34, i64 %36
  %38 = getelementptr inbounds i8, ptr addrspace(1) %34, i64 %35
  %39 = getelementptr inbounds nuw i8, ptr addrspace(1) %37, i64 1
  %40 = load i8, ptr addrspace(1) %39, align 1, !tbaa !9, !amdgpu.noclobber !8
  %41 = zext i8 %40 to i32
  %42 = getelementptr inbounds i8, ptr addrspace(1) %37, i64 -1
  %43 = load i8, ptr addrspace(1) %42, align 1, !tbaa !9, !amdgpu.noclobber !8
  %44 = zext i8 %43 to i32
  %45 = sub nsw i32 %41, %44
  %46 = getelementptr inbounds nuw i8, ptr addrspace(1) %34, i64 1
  %47 = load i8, ptr addrspace(1) %46, align 1, !tbaa !9, !amdgpu.noclobber !8
  %48 = zext i8 %47 to i32
  %49 = getelementptr inbounds i8, ptr addrspace(1) %34, i64 -1
  %50 = load i8, ptr addrspace(1) %49, align 1, !tbaa !9, !amdgpu.noclobber !8
  %51 = zext i8 %50 to i32
  %52 = sub nsw i32 %48, %51
  %53 = shl nsw i32 %52, 1
  %54 = getelementptr inbounds nuw i8, ptr addrspace(1) %38, i64 1
  %55 = load i8, ptr addrspace(1) %54, align 1, !tbaa !9, !amdgpu.noclobber !8
  %56 = zext i8 %55 to i32
  %57 = getelementptr inbounds i8, ptr addrspace(1) %38, i64 -1
  %58 = load i8, ptr addrspace(1) %57, align 1, !tbaa !9, !amdgpu.noclobber !8
  %59 = zext i8 %58 to i32
  %60 = add nsw i32 %45, %56
  %61 = add nsw i32 %60, %53
  %62 = sub nsw i32 %61, %59
  %63 = load i8, ptr addrspace(1) %38, align 1, !tbaa !9, !amdgpu.noclobber !8
  %64 = zext i8 %63 to i32
  %65 = load i8, ptr addrspace(1) %37, align 1, !tbaa !9, !amdgpu.noclobber !8
  %66 = zext i8 %65 to i32
  %67 = sub nsw i32 %64, %66
  %68 = shl nsw i32 %67, 1
  %69 = add nuw nsw i32 %44, %41
  %70 = sub nsw i32 %56, %69
  %71 = add nsw i32 %70, %59
  %72 = add nsw i32 %71, %68
  %73 = tail call i32 @llvm.abs.i32(i32 %62, i1 true)
  %74 = tail call i32 @llvm.abs.i32(i32 %72, i1 true)
  %75 = add nuw nsw i32 %74, %73
  %76 = tail call i32 @llvm.umin.i32(i32 %75, i32 255)
  %77 = trunc nuw i32 %76 to i8
  %78 = add nsw i32 %30, %12
  %79 = sext i32 %78 to i64
  %80 = getelementptr inbounds i8, ptr addrspace(1) %3, i64 %79
  store i8 %77, ptr addrspace(1) %80, align 1, !tbaa !9
  br label %81

81:                                               ; preds = %4, %29
  ret void
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.abs.i32(i32, i1 immarg) #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.x() #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.y() #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef align 4 ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr() #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.y() #1

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.umin.i32(i32, i32) #2

attributes #0 = { mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: readwrite) "amdgpu-flat-work-group-size"="1,256" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-z" "no-builtins" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="false" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #2 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }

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
