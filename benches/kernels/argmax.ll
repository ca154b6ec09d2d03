; ModuleID = 'argmax.c'
source_filename = "argmax.c"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

; Function Attrs: convergent nofree norecurse nounwind memory(argmem: readwrite)
define protected amdgpu_kernel void @argmax(i32 noundef %0, ptr addrspace(1) noalias noundef readonly captures(none) %1, ptr addrspace(1) noalias noundef captures(none) %2) local_unnamed_addr #0 {
  %4 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %5 = tail call align 8 dereferenceable(256) ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %6 = getelementptr inbounds nuw i8, ptr addrspace(4) %5, i64 12
  %7 = load i16, ptr addrspace(4) %6, align 4, !range !7, !invariant.load !8, !noundef !8
  %8 = zext nneg i16 %7 to i32
  %9 = mul nsw i32 %4, %8
  %10 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %11 = add nsw i32 %9, %10
  %12 = icmp ult i32 %11, %0
  br i1 %12, label %80, label %13

13:                                               ; preds = %80, %3
  %14 = phi i64 [ 0, %3 ], [ %89, %80 ]
  %15 = tail call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %16 = tail call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %15)
  %17 = and i32 %16, -32
  %18 = and i32 %10, 31
  %19 = lshr i64 %14, 32
  %20 = trunc nuw i64 %19 to i32
  %21 = or disjoint i32 %18, %17
  %22 = shl i32 %21, 2
  %23 = xor i32 %22, 64
  %24 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %23, i32 %20)
  %25 = trunc i64 %14 to i32
  %26 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %23, i32 %25)
  %27 = zext i32 %24 to i64
  %28 = shl nuw i64 %27, 32
  %29 = zext i32 %26 to i64
  %30 = or disjoint i64 %28, %29
  %31 = tail call i64 @llvm.umax.i64(i64 %14, i64 %30)
  %32 = lshr i64 %31, 32
  %33 = trunc nuw i64 %32 to i32
  %34 = or disjoint i32 %18, %17
  %35 = shl i32 %34, 2
  %36 = xor i32 %35, 32
  %37 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %36, i32 %33)
  %38 = trunc i64 %31 to i32
  %39 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %36, i32 %38)
  %40 = zext i32 %37 to i64
  %41 = shl nuw i64 %40, 32
  %42 = zext i32 %39 to i64
  %43 = or disjoint i64 %41, %42
  %44 = tail call i64 @llvm.umax.i64(i64 %31, i64 %43)
  %45 = lshr i64 %44, 32
  %46 = trunc nuw i64 %45 to i32
  %47 = or disjoint i32 %18, %17
  %48 = shl i32 %47, 2
  %49 = xor i32 %48, 16
  %50 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %49, i32 %46)
  %51 = trunc i64 %44 to i32
  %52 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %49, i32 %51)
  %53 = zext i32 %50 to i64
  %54 = shl nuw i64 %53, 32
  %55 = zext i32 %52 to i64
  %56 = or disjoint i64 %54, %55
  %57 = tail call i64 @llvm.umax.i64(i64 %44, i64 %56)
  %58 = lshr i64 %57, 32
  %59 = trunc nuw i64 %58 to i32
  %60 = or disjoint i32 %18, %17
  %61 = shl i32 %60, 2
  %62 = xor i32 %61, 8
  %63 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %62, i32 %59)
  %64 = trunc i64 %57 to i32
  %65 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %62, i32 %64)
  %66 = zext i32 %63 to i64
  %67 = shl nuw i64 %66, 32
  %68 = zext i32 %65 to i64
  %69 = or disjoint i64 %67, %68
  %70 = tail call i64 @llvm.umax.i64(i64 %57, i64 %69)
  %71 = lshr i64 %70, 32
  %72 = trunc nuw i64 %71 to i32
  %73 = or disjoint i32 %18, %17
  %74 = shl i32 %73, 2
  %75 = xor i32 %74, 4
  %76 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %75, i32 %72)
  %77 = trunc i64 %70 to i32
  %78 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %75, i32 %77)
  %79 = icmp eq i32 %18, 0
  br i1 %79, label %92, label %99

80:                                               ; preds = %3, %80
  %81 = phi i64 [ %89, %80 ], [ 0, %3 ]
  %82 = phi i32 [ %90, %80 ], [ %11, %3 ]
  %83 = zext i32 %82 to i64
  %84 = getelementptr inbounds nuw i32, ptr addrspace(1) %1, i64 %83
  %85 = load i32, ptr addrspace(1) %84, align 4, !tbaa !3, !amdgpu.noclobber !8
  %86 = zext i32 %85 to i64
  %87 = shl nuw i64 %86, 32
  %88 = or disjoint i64 %87, %83
  %89 = tail call i64 @llvm.umax.i64(i64 %81, i64 %88)
  %90 = add i32 %82, 512
  %91 = icmp ult i32 %90, %0
  br i1 %91, label %80, label %13, !llvm.loop !9

92:                                               ; preds = %13
  %93 = zext i32 %76 to i64
  %94 = shl nuw i64 %93, 32
  %95 = zext i32 %78 to i64
  %96 = or disjoint i64 %94, %95
  %97 = tail call i64 @llvm.umax.i64(i64 %70, i64 %96)
  %98 = atomicrmw umax ptr addrspace(1) %2, i64 %97 syncscope("agent") monotonic, align 8, !amdgpu.no.fine.grained.memory !8, !amdgpu.no.remote.memory !8
  br label %99

99:                                               ; preds = %92, %13
  ret void
}

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i64 @llvm.umax.i64(i64, i64) #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.x() #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef align 4 ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr() #2

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind willreturn memory(none)
declare i32 @llvm.amdgcn.mbcnt.hi(i32, i32) #3

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind willreturn memory(none)
declare i32 @llvm.amdgcn.mbcnt.lo(i32, i32) #3

; Function Attrs: convergent mustprogress nocallback nofree nounwind willreturn memory(none)
declare i32 @llvm.amdgcn.ds.bpermute(i32, i32) #4

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #2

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
!9 = distinct !{!9, !10}
!10 = !{!"llvm.loop.mustprogress"}
