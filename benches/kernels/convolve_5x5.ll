; ModuleID = 'convolve_5x5.c'
source_filename = "convolve_5x5.c"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

@convolve_5x5.tile = internal unnamed_addr addrspace(3) global [20 x [20 x float]] undef, align 4

; Function Attrs: convergent nofree norecurse nounwind
define protected amdgpu_kernel void @convolve_5x5(i32 noundef %0, i32 noundef %1, ptr addrspace(1) noalias noundef readonly captures(none) %2, ptr addrspace(1) noalias noundef readonly captures(none) %3, ptr addrspace(1) noalias noundef writeonly captures(none) %4) local_unnamed_addr #0 {
  %6 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %7 = tail call i32 @llvm.amdgcn.workitem.id.y()
  %8 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %9 = shl nsw i32 %8, 4
  %10 = tail call i32 @llvm.amdgcn.workgroup.id.y()
  %11 = shl nsw i32 %10, 4
  %12 = shl nuw nsw i32 %7, 4
  %13 = add nuw nsw i32 %12, %6
  %14 = icmp samesign ult i32 %13, 400
  br i1 %14, label %143, label %15

15:                                               ; preds = %169, %5
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %16 = getelementptr inbounds nuw [20 x float], ptr addrspace(3) @convolve_5x5.tile, i32 %7
  %17 = getelementptr inbounds nuw float, ptr addrspace(3) %16, i32 %6
  %18 = load float, ptr addrspace(1) %3, align 4, !tbaa !7, !amdgpu.noclobber !9
  %19 = load float, ptr addrspace(3) %17, align 4, !tbaa !7
  %20 = tail call float @llvm.fmuladd.f32(float %18, float %19, float 0.000000e+00)
  %21 = getelementptr inbounds nuw i8, ptr addrspace(1) %3, i64 4
  %22 = load float, ptr addrspace(1) %21, align 4, !tbaa !7, !amdgpu.noclobber !9
  %23 = getelementptr inbounds nuw i8, ptr addrspace(3) %17, i32 4
  %24 = load float, ptr addrspace(3) %23, align 4, !tbaa !7
  %25 = tail call float @llvm.fmuladd.f32(float %22, float %24, float %20)
  %26 = getelementptr inbounds nuw i8, ptr addrspace(1) %3, i64 8
  %27 = load float, ptr addrspace(1) %26, align 4, !tbaa !7, !amdgpu.noclobber !9
  %28 = getelementptr inbounds nuw i8, ptr addrspace(3) %17, i32 8
  %29 = load float, ptr addrspace(3) %28, align 4, !tbaa !7
  %30 = tail call float @llvm.fmuladd.f32(float %27, float %29, float %25)
  %31 = getelementptr inbounds nuw i8, ptr addrspace(1) %3, i64 12
  %32 = load float, ptr addrspace(1) %31, align 4, !tbaa !7, !amdgpu.noclobber !9
  %33 = getelementptr inbounds nuw i8, ptr addrspace(3) %17, i32 12
  %34 = load float, ptr addrspace(3) %33, align 4, !tbaa !7
  %35 = tail call float @llvm.fmuladd.f32(float %32, float %34, float %30)
  %36 = getelementptr inbounds nuw i8, ptr addrspace(1) %3, i64 16
  %37 = load float, ptr addrspace(1) %36, align 4, !tbaa !7, !amdgpu.noclobber !9
  %38 = getelementptr inbounds nuw i8, ptr addrspace(3) %17, i32 16
  %39 = load float, ptr addrspace(3) %38, align 4, !tbaa !7
  %40 = tail call float @llvm.fmuladd.f32(float %37, float %39, float %35)
  %41 = getelementptr inbounds nuw i8, ptr addrspace(3) %17, i32 80
  %42 = getelementptr inbounds nuw i8, ptr addrspace(1) %3, i64 20
  %43 = load float, ptr addrspace(1) %42, align 4, !tbaa !7, !amdgpu.noclobber !9
  %44 = load float, ptr addrspace(3) %41, align 4, !tbaa !7
  %45 = tail call float @llvm.fmuladd.f32(float %43, float %44, float %40)
  %46 = getelementptr inbounds nuw i8, ptr addrspace(1) %3, i64 24
  %47 = load float, ptr addrspace(1) %46, align 4, !tbaa !7, !amdgpu.noclobber !9
  %48 = getelementptr inbounds nuw i8, ptr addrspace(3) %17, i32 84
  %49 = load float, ptr addrspace(3) %48, align 4, !tbaa !7
  %50 = tail call float @llvm.fmuladd.f32(float %47, float %49, float %45)
  %51 = getelementptr inbounds nuw i8, ptr addrspace(1) %3, i64 28
  %52 = load float, ptr addrspace(1) %51, align 4, !tbaa !7, !amdgpu.noclobber !9
  %53 = getelementptr inbounds nuw i8, ptr addrspace(3) %17, i32 88
  %54 = load float, ptr addrspace(3) %53, align 4, !tbaa !7
  %55 = tail call float @llvm.fmuladd.f32(float %52, float %54, float %50)
  %56 = getelementptr inbounds nuw i8, ptr addrspace(1) %3, i64 32
  %57 = load float, ptr addrspace(1) %56, align 4, !tbaa !7, !amdgpu.noclobber !9
  %58 = getelementptr inbounds nuw i8, ptr addrspace(3) %17, i32 92
  %59 = load float, ptr addrspace(3) %58, align 4, !tbaa !7
  %60 = tail call float @llvm.fmuladd.f32(float %57, float %59, float %55)
  %61 = getelementptr inbounds nuw i8, ptr addrspace(1) %3, i64 36
  %62 = load float, ptr addrspace(1) %61, align 4, !tbaa !7, !amdgpu.noclobber !9
  %63 = getelementptr inbounds nuw i8, ptr addrspace(3) %17, i32 96
  %64 = load float, ptr addrspace(3) %63, align 4, !tbaa !7
  %65 = tail call float @llvm.fmuladd.f32(float %62, float %64, float %60)
  %66 = getelementptr inbounds nuw i8, ptr addrspace(3) %17, i32 160
  %67 = getelementptr inbounds nuw i8, ptr addrspace(1) %3, i64 40
  %68 = load float, ptr addrspace(1) %67, align 4, !tbaa !7, !amdgpu.noclobber !9
  %69 = load float, ptr addrspace(3) %66, align 4, !tbaa !7
  %70 = tail call float @llvm.fmuladd.f32(float %68, float %69, float %65)
  %71 = getelementptr inbounds nuw i8, ptr addrspace(1) %3, i64 44
  %72 = load float, ptr addrspace(1) %71, align 4, !tbaa !7, !amdgpu.noclobber !9
  %73 = getelementptr inbounds nuw i8, ptr addrspace(3) %17, i32 164
  %74 = load float, ptr addrspace(3) %73, align 4, !tbaa !7
  %75 = tail call float @llvm.fmuladd.f32(float %72, float %74, float %70)
  %76 = getelementptr inbounds nuw i8, ptr addrspace(1) %3, i64 48
  %77 = load float, ptr addrspace(1) %76, align 4, !tbaa !7, !amdgpu.noclobber !9
  %78 = getelementptr inbounds nuw i8, ptr addrspace(3) %17, i32 168
  %79 = load float, ptr addrspace(3) %78, align 4, !tbaa !7
  %80 = tail call float @llvm.fmuladd.f32(float %77, float %79, float %75)
  %81 = getelementptr inbounds nuw i8, ptr addrspace(1) %3, i64 52
  %82 = load float, ptr addrspace(1) %81, align 4, !tbaa !7, !amdgpu.noclobber !9
  %83 = getelementptr inbounds nuw i8, ptr addrspace(3) %17, i32 172
  %84 = load float, ptr addrspace(3) %83, align 4, !tbaa !7
  %85 = tail call float @llvm.fmuladd.f32(float %82, float %84, float %80)
  %86 = getelementptr inbounds nuw i8, ptr addrspace(1) %3, i64 56
  %87 = load float, ptr addrspace(1) %86, align 4, !tbaa !7, !amdgpu.noclobber !9
  %88 = getelementptr inbounds nuw i8, ptr addrspace(3) %17, i32 176
  %89 = load float, ptr addrspace(3) %88, align 4, !tbaa !7
  %90 = tail call float @llvm.fmuladd.f32(float %87, float %89, float %85)
  %91 = getelementptr inbounds nuw i8, ptr addrspace(3) %17, i32 240
  %92 = getelementptr inbounds nuw i8, ptr addrspace(1) %3, i64 60
  %93 = load float, ptr addrspace(1) %92, align 4, !tbaa !7, !amdgpu.noclobber !9
  %94 = load float, ptr addrspace(3) %91, align 4, !tbaa !7
  %95 = tail call float @llvm.fmuladd.f32(float %93, float %94, float %90)
  %96 = getelementptr inbounds nuw i8, ptr addrspace(1) %3, i64 64
  %97 = load float, ptr addrspace(1) %96, align 4, !tbaa !7, !amdgpu.noclobber !9
  %98 = getelementptr inbounds nuw i8, ptr addrspace(3) %17, i32 244
  %99 = load float, ptr addrspace(3) %98, align 4, !tbaa !7
  %100 = tail call float @llvm.fmuladd.f32(float %97, float %99, float %95)
  %101 = getelementptr inbounds nuw i8, ptr addrspace(1) %3, i64 68
  %102 = load float, ptr addrspace(1) %101, align 4, !tbaa !7, !amdgpu.noclobber !9
  %103 = getelementptr inbounds nuw i8, ptr addrspace(3) %17, i32 248
  %104 = load float, ptr addrspace(3) %103, align 4, !tbaa !7
  %105 = tail call float @llvm.fmuladd.f32(float %102, float %104, float %100)
  %106 = getelementptr inbounds nuw i8, ptr addrspace(1) %3, i64 72
  %107 = load float, ptr addrspace(1) %106, align 4, !tbaa !7, !amdgpu.noclobber !9
  %108 = getelementptr inbounds nuw i8, ptr addrspace(3) %17, i32 252
  %109 = load float, ptr addrspace(3) %108, align 4, !tbaa !7
  %110 = tail call float @llvm.fmuladd.f32(float %107, float %109, float %105)
  %111 = getelementptr inbounds nuw i8, ptr addrspace(1) %3, i64 76
  %112 = load float, ptr addrspace(1) %111, align 4, !tbaa !7, !amdgpu.noclobber !9
  %113 = getelementptr inbounds nuw i8, ptr addrspace(3) %17, i32 256
  %114 = load float, ptr addrspace(3) %113, align 4, !tbaa !7
  %115 = tail call float @llvm.fmuladd.f32(float %112, float %114, float %110)
  %116 = getelementptr inbounds nuw i8, ptr addrspace(3) %17, i32 320
  %117 = getelementptr inbounds nuw i8, ptr addrspace(1) %3, i64 80
  %118 = load float, ptr addrspace(1) %117, align 4, !tbaa !7, !amdgpu.noclobber !9
  %119 = load float, ptr addrspace(3) %116, align 4, !tbaa !7
  %120 = tail call float @llvm.fmuladd.f32(float %118, float %119, float %115)
  %121 = getelementptr inbounds nuw i8, ptr addrspace(1) %3, i64 84
  %122 = load float, ptr addrspace(1) %121, align 4, !tbaa !7, !amdgpu.noclobber !9
  %123 = getelementptr inbounds nuw i8, ptr addrspace(3) %17, i32 324
  %124 = load float, ptr addrspace(3) %123, align 4, !tbaa !7
  %125 = tail call float @llvm.fmuladd.f32(float %122, float %124, float %120)
  %126 = getelementptr inbounds nuw i8, ptr addrspace(1) %3, i64 88
  %127 = load float, ptr addrspace(1) %126, align 4, !tbaa !7, !amdgpu.noclobber !9
  %128 = getelementptr inbounds nuw i8, ptr addrspace(3) %17, i32 328
  %129 = load float, ptr addrspace(3) %128, align 4, !tbaa !7
  %130 = tail call float @llvm.fmuladd.f32(float %127, float %129, float %125)
  %131 = getelementptr inbounds nuw i8, ptr addrspace(1) %3, i64 92
  %132 = load float, ptr addrspace(1) %131, align 4, !tbaa !7, !amdgpu.noclobber !9
  %133 = getelementptr inbounds nuw i8, ptr addrspace(3) %17, i32 332
  %134 = load float, ptr addrspace(3) %133, align 4, !tbaa !7
  %135 = tail call float @llvm.fmuladd.f32(float %132, float %134, float %130)
  %136 = getelementptr inbounds nuw i8, ptr addrspace(1) %3, i64 96
  %137 = load float, ptr addrspace(1) %136, align 4, !tbaa !7, !amdgpu.noclobber !9
  %138 = getelementptr inbounds nuw i8, ptr addrspace(3) %17, i32 336
  %139 = load float, ptr addrspace(3) %138, align 4, !tbaa !7
  %140 = tail call float @llvm.fmuladd.f32(float %137, float %139, float %135)
  %141 = add i32 %9, %6
  %142 = icmp slt i32 %141, %0
  br i1 %142, label %175, label %183

143:                                              ; preds = %5, %169
  %144 = phi i32 [ %173, %169 ], [ %13, %5 ]
  %145 = trunc nuw nsw i32 %144 to i16
  %146 = freeze i16 %145
  %147 = udiv i16 %146, 20
  %148 = mul i16 %147, 20
  %149 = sub i16 %146, %148
  %150 = zext nneg i16 %149 to i32
  %151 = add nsw i32 %9, %150
  %152 = zext nneg i16 %147 to i32
  %153 = icmp sgt i32 %151, 1
  br i1 %153, label %154, label %169

154:                                              ; preds = %143
  %155 = add nsw i32 %11, %152
  %156 = add nsw i32 %155, -2
  %157 = add nsw i32 %151, -2
  %158 = icmp slt i32 %157, %0
  %159 = icmp sgt i32 %155, 1
  %160 = select i1 %158, i1 %159, i1 false
  %161 = icmp slt i32 %156, %1
  %162 = select i1 %160, i1 %161, i1 false
  br i1 %162, label %163, label %169

163:                                              ; preds = %154
  %164 = mul nsw i32 %156, %0
  %165 = add nuw nsw i32 %164, %157
  %166 = zext nneg i32 %165 to i64
  %167 = getelementptr inbounds nuw float, ptr addrspace(1) %2, i64 %166
  %168 = load float, ptr addrspace(1) %167, align 4, !tbaa !7, !amdgpu.noclobber !9
  br label %169

169:                                              ; preds = %143, %154, %163
  %170 = phi float [ %168, %163 ], [ 0.000000e+00, %154 ], [ 0.000000e+00, %143 ]
  %171 = getelementptr inbounds nuw [20 x float], ptr addrspace(3) @convolve_5x5.tile, i32 %152
  %172 = getelementptr inbounds nuw float, ptr addrspace(3) %171, i32 %150
  store float %170, ptr addrspace(3) %172, align 4, !tbaa !7
  %173 = add nuw nsw i32 %144, 256
  %174 = icmp samesign ult i32 %144, 144
  br i1 %174, label %143, label %15, !llvm.loop !10

175:                                              ; preds = %15
  %176 = add nsw i32 %11, %7
  %177 = icmp slt i32 %176, %1
  br i1 %177, label %178, label %183

178:                                              ; preds = %175
  %179 = mul nsw i32 %176, %0
  %180 = add i32 %141, %179
  %181 = sext i32 %180 to i64
  %182 = getelementptr inbounds float, ptr addrspace(1) %4, i64 %181
  store float %140, ptr addrspace(1) %182, align 4, !tbaa !7
  br label %183

183:                                              ; preds = %178, %175, %15
  ret void
}

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.fmuladd.f32(float, float, float) #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.y() #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.x() #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.y() #2

; Function Attrs: convergent mustprogress nocallback nofree nounwind willreturn
declare void @llvm.amdgcn.s.barrier() #3

attributes #0 = { convergent nofree norecurse nounwind "amdgpu-flat-work-group-size"="1,256" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-z" "no-builtins" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="false" }
attributes #1 = { mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #2 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #3 = { convergent mustprogress nocallback nofree nounwind willreturn }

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
