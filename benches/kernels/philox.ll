; ModuleID = 'philox.c'
source_filename = "philox.c"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

; Function Attrs: mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: write)
define protected amdgpu_kernel void @philox(i64 noundef %0, ptr addrspace(1) noalias noundef writeonly captures(none) %1) local_unnamed_addr #0 {
  %3 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %4 = tail call align 8 dereferenceable(256) ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %5 = getelementptr inbounds nuw i8, ptr addrspace(4) %4, i64 12
  %6 = load i16, ptr addrspace(4) %5, align 4, !range !7, !invariant.load !8, !noundef !8
  %7 = zext nneg i16 %6 to i32
  %8 = mul nsw i32 %3, %7
  %9 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %10 = add nsw i32 %8, %9
  %11 = trunc i64 %0 to i32
  %12 = lshr i64 %0, 32
  %13 = trunc nuw i64 %12 to i32
  %14 = zext i32 %10 to i64
  %15 = mul nuw i64 %14, 3528531795
  %16 = xor i64 %15, %0
  %17 = lshr i64 %16, 32
  %18 = add i64 %0, 2654435769
  %19 = add nuw nsw i64 %12, 3144134277
  %20 = and i64 %0, 4294967295
  %21 = mul nuw i64 %20, 3528531795
  %22 = mul nuw i64 %17, 3449720151
  %23 = lshr i64 %22, 32
  %24 = lshr i64 %21, 32
  %25 = xor i64 %24, %19
  %26 = xor i64 %25, %15
  %27 = add i64 %0, 1013904242
  %28 = add nuw nsw i64 %12, 1993301258
  %29 = and i64 %18, 4294967295
  %30 = xor i64 %29, %23
  %31 = mul nuw i64 %30, 3528531795
  %32 = and i64 %26, 4294967295
  %33 = mul nuw i64 %32, 3449720151
  %34 = lshr i64 %33, 32
  %35 = xor i64 %34, %27
  %36 = xor i64 %35, %22
  %37 = lshr i64 %31, 32
  %38 = xor i64 %37, %28
  %39 = xor i64 %38, %21
  %40 = add i64 %0, 3668340011
  %41 = add nuw nsw i64 %12, 842468239
  %42 = and i64 %36, 4294967295
  %43 = mul nuw i64 %42, 3528531795
  %44 = and i64 %39, 4294967295
  %45 = mul nuw i64 %44, 3449720151
  %46 = lshr i64 %45, 32
  %47 = xor i64 %46, %40
  %48 = xor i64 %47, %33
  %49 = lshr i64 %43, 32
  %50 = xor i64 %49, %41
  %51 = xor i64 %50, %31
  %52 = add i64 %0, 2027808484
  %53 = add nuw nsw i64 %12, 3986602516
  %54 = and i64 %48, 4294967295
  %55 = mul nuw i64 %54, 3528531795
  %56 = and i64 %51, 4294967295
  %57 = mul nuw i64 %56, 3449720151
  %58 = lshr i64 %57, 32
  %59 = xor i64 %58, %52
  %60 = xor i64 %59, %45
  %61 = lshr i64 %55, 32
  %62 = xor i64 %61, %53
  %63 = xor i64 %62, %43
  %64 = add i64 %0, 387276957
  %65 = add nuw nsw i64 %12, 2835769497
  %66 = and i64 %60, 4294967295
  %67 = mul nuw i64 %66, 3528531795
  %68 = and i64 %63, 4294967295
  %69 = mul nuw i64 %68, 3449720151
  %70 = lshr i64 %69, 32
  %71 = xor i64 %70, %64
  %72 = xor i64 %71, %57
  %73 = lshr i64 %67, 32
  %74 = xor i64 %73, %65
  %75 = xor i64 %74, %55
  %76 = add i64 %0, 3041712726
  %77 = add nuw nsw i64 %12, 1684936478
  %78 = and i64 %72, 4294967295
  %79 = mul nuw i64 %78, 3528531795
  %80 = and i64 %75, 4294967295
  %81 = mul nuw i64 %80, 3449720151
  %82 = lshr i64 %81, 32
  %83 = xor i64 %82, %76
  %84 = xor i64 %83, %69
  %85 = lshr i64 %79, 32
  %86 = xor i64 %85, %77
  %87 = xor i64 %86, %67
  %88 = add i64 %0, 1401181199
  %89 = add nuw nsw i64 %12, 534103459
  %90 = and i64 %84, 4294967295
  %91 = mul nuw i64 %90, 3528531795
  %92 = and i64 %87, 4294967295
  %93 = mul nuw i64 %92, 3449720151
  %94 = lshr i64 %93, 32
  %95 = xor i64 %94, %88
  %96 = xor i64 %95, %81
  %97 = lshr i64 %91, 32
  %98 = xor i64 %97, %89
  %99 = xor i64 %98, %79
  %100 = add i64 %0, 4055616968
  %101 = add nuw nsw i64 %12, 3678237736
  %102 = and i64 %96, 4294967295
  %103 = mul nuw i64 %102, 3528531795
  %104 = and i64 %99, 4294967295
  %105 = mul nuw i64 %104, 3449720151
  %106 = lshr i64 %105, 32
  %107 = xor i64 %106, %100
  %108 = xor i64 %107, %93
  %109 = lshr i64 %103, 32
  %110 = xor i64 %109, %101
  %111 = xor i64 %110, %91
  %112 = add i32 %11, -1879881855
  %113 = add i32 %13, -1767562579
  %114 = and i64 %108, 4294967295
  %115 = mul nuw i64 %114, 3528531795
  %116 = and i64 %111, 4294967295
  %117 = mul nuw i64 %116, 3449720151
  %118 = lshr i64 %117, 32
  %119 = xor i64 %105, %118
  %120 = trunc i64 %119 to i32
  %121 = xor i32 %112, %120
  %122 = trunc i64 %117 to i32
  %123 = lshr i64 %115, 32
  %124 = xor i64 %103, %123
  %125 = trunc i64 %124 to i32
  %126 = xor i32 %113, %125
  %127 = trunc i64 %115 to i32
  %128 = lshr i32 %121, 8
  %129 = uitofp nneg i32 %128 to float
  %130 = insertelement <4 x float> poison, float %129, i64 0
  %131 = lshr i32 %122, 8
  %132 = uitofp nneg i32 %131 to float
  %133 = insertelement <4 x float> %130, float %132, i64 1
  %134 = lshr i32 %126, 8
  %135 = uitofp nneg i32 %134 to float
  %136 = insertelement <4 x float> %133, float %135, i64 2
  %137 = lshr i32 %127, 8
  %138 = uitofp nneg i32 %137 to float
  %139 = insertelement <4 x float> %136, float %138, i64 3
  %140 = fmul <4 x float> %139, splat (float 0x3E70000000000000)
  %141 = sext i32 %10 to i64
  %142 = getelementptr inbounds <4 x float>, ptr addrspace(1) %1, i64 %141
  store <4 x float> %140, ptr addrspace(1) %142, align 16, !tbaa !9
  ret void
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.x() #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef align 4 ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr() #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #1

attributes #0 = { mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: write) "amdgpu-flat-work-group-size"="1,256" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "no-builtins" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="false" }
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
!9 = !{!5, !5, i64 0}
