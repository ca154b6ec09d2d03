; ModuleID = 'butterflies.c'
source_filename = "butterflies.c"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

@butterflies.points = internal unnamed_addr addrspace(3) global [256 x <2 x float>] undef, align 8

; Function Attrs: convergent mustprogress nofree norecurse nounwind willreturn
define protected amdgpu_kernel void @butterflies(ptr addrspace(1) noalias noundef readonly captures(none) %0, ptr addrspace(1) noalias noundef captures(none) %1) local_unnamed_addr #0 {
  %3 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %4 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %5 = shl nsw i32 %4, 8
  %6 = add i32 %5, %3
  %7 = zext i32 %6 to i64
  %8 = getelementptr inbounds nuw <2 x float>, ptr addrspace(1) %1, i64 %7
  %9 = load <2 x float>, ptr addrspace(1) %8, align 8, !tbaa !7, !amdgpu.noclobber !8
  %10 = add i32 %6, 128
  %11 = zext i32 %10 to i64
  %12 = getelementptr inbounds nuw <2 x float>, ptr addrspace(1) %1, i64 %11
  %13 = load <2 x float>, ptr addrspace(1) %12, align 8, !tbaa !7, !amdgpu.noclobber !8
  %14 = getelementptr inbounds nuw <2 x float>, ptr addrspace(3) @butterflies.points, i32 %3
  %15 = getelementptr inbounds nuw i8, ptr addrspace(3) %14, i32 1024
  %16 = load <2 x float>, ptr addrspace(1) %0, align 8, !tbaa !7, !amdgpu.noclobber !8
  %17 = extractelement <2 x float> %13, i64 0
  %18 = extractelement <2 x float> %16, i64 0
  %19 = extractelement <2 x float> %13, i64 1
  %20 = extractelement <2 x float> %16, i64 1
  %21 = fneg float %20
  %22 = fmul float %19, %21
  %23 = tail call float @llvm.fmuladd.f32(float %17, float %18, float %22)
  %24 = insertelement <2 x float> poison, float %23, i64 0
  %25 = fmul float %19, %18
  %26 = tail call float @llvm.fmuladd.f32(float %17, float %20, float %25)
  %27 = insertelement <2 x float> %24, float %26, i64 1
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %28 = fadd <2 x float> %9, %27
  %29 = shl nuw nsw i32 %3, 4
  %30 = getelementptr i8, ptr addrspace(3) @butterflies.points, i32 %29
  store <2 x float> %28, ptr addrspace(3) %30, align 8, !tbaa !7
  %31 = fsub <2 x float> %9, %27
  %32 = getelementptr i8, ptr addrspace(3) %30, i32 8
  store <2 x float> %31, ptr addrspace(3) %32, align 8, !tbaa !7
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %33 = load <2 x float>, ptr addrspace(3) %14, align 8, !tbaa !7
  %34 = load <2 x float>, ptr addrspace(3) %15, align 8, !tbaa !7
  %35 = and i32 %3, 1
  %36 = shl nuw nsw i32 %35, 6
  %37 = zext nneg i32 %36 to i64
  %38 = getelementptr inbounds nuw <2 x float>, ptr addrspace(1) %0, i64 %37
  %39 = load <2 x float>, ptr addrspace(1) %38, align 8, !tbaa !7, !amdgpu.noclobber !8
  %40 = extractelement <2 x float> %34, i64 0
  %41 = extractelement <2 x float> %39, i64 0
  %42 = extractelement <2 x float> %34, i64 1
  %43 = extractelement <2 x float> %39, i64 1
  %44 = fneg float %43
  %45 = fmul float %42, %44
  %46 = tail call float @llvm.fmuladd.f32(float %40, float %41, float %45)
  %47 = insertelement <2 x float> poison, float %46, i64 0
  %48 = fmul float %42, %41
  %49 = tail call float @llvm.fmuladd.f32(float %40, float %43, float %48)
  %50 = insertelement <2 x float> %47, float %49, i64 1
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %51 = fadd <2 x float> %33, %50
  %52 = shl nuw nsw i32 %3, 4
  %53 = and i32 %52, 16352
  %54 = getelementptr i8, ptr addrspace(3) @butterflies.points, i32 %53
  %55 = getelementptr <2 x float>, ptr addrspace(3) %54, i32 %35
  store <2 x float> %51, ptr addrspace(3) %55, align 8, !tbaa !7
  %56 = fsub <2 x float> %33, %50
  %57 = getelementptr i8, ptr addrspace(3) %55, i32 16
  store <2 x float> %56, ptr addrspace(3) %57, align 8, !tbaa !7
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %58 = load <2 x float>, ptr addrspace(3) %14, align 8, !tbaa !7
  %59 = load <2 x float>, ptr addrspace(3) %15, align 8, !tbaa !7
  %60 = and i32 %3, 3
  %61 = shl nuw nsw i32 %60, 5
  %62 = zext nneg i32 %61 to i64
  %63 = getelementptr inbounds nuw <2 x float>, ptr addrspace(1) %0, i64 %62
  %64 = load <2 x float>, ptr addrspace(1) %63, align 8, !tbaa !7, !amdgpu.noclobber !8
  %65 = extractelement <2 x float> %59, i64 0
  %66 = extractelement <2 x float> %64, i64 0
  %67 = extractelement <2 x float> %59, i64 1
  %68 = extractelement <2 x float> %64, i64 1
  %69 = fneg float %68
  %70 = fmul float %67, %69
  %71 = tail call float @llvm.fmuladd.f32(float %65, float %66, float %70)
  %72 = insertelement <2 x float> poison, float %71, i64 0
  %73 = fmul float %67, %66
  %74 = tail call float @llvm.fmuladd.f32(float %65, float %68, float %73)
  %75 = insertelement <2 x float> %72, float %74, i64 1
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %76 = fadd <2 x float> %58, %75
  %77 = shl nuw nsw i32 %3, 4
  %78 = and i32 %77, 16320
  %79 = getelementptr i8, ptr addrspace(3) @butterflies.points, i32 %78
  %80 = getelementptr <2 x float>, ptr addrspace(3) %79, i32 %60
  store <2 x float> %76, ptr addrspace(3) %80, align 8, !tbaa !7
  %81 = fsub <2 x float> %58, %75
  %82 = getelementptr i8, ptr addrspace(3) %80, i32 32
  store <2 x float> %81, ptr addrspace(3) %82, align 8, !tbaa !7
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %83 = load <2 x float>, ptr addrspace(3) %14, align 8, !tbaa !7
  %84 = load <2 x float>, ptr addrspace(3) %15, align 8, !tbaa !7
  %85 = and i32 %3, 7
  %86 = shl nuw nsw i32 %85, 4
  %87 = zext nneg i32 %86 to i64
  %88 = getelementptr inbounds nuw <2 x float>, ptr addrspace(1) %0, i64 %87
  %89 = load <2 x float>, ptr addrspace(1) %88, align 8, !tbaa !7, !amdgpu.noclobber !8
  %90 = extractelement <2 x float> %84, i64 0
  %91 = extractelement <2 x float> %89, i64 0
  %92 = extractelement <2 x float> %84, i64 1
  %93 = extractelement <2 x float> %89, i64 1
  %94 = fneg float %93
  %95 = fmul float %92, %94
  %96 = tail call float @llvm.fmuladd.f32(float %90, float %91, float %95)
  %97 = insertelement <2 x float> poison, float %96, i64 0
  %98 = fmul float %92, %91
  %99 = tail call float @llvm.fmuladd.f32(float %90, float %93, float %98)
  %100 = insertelement <2 x float> %97, float %99, i64 1
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %101 = fadd <2 x float> %83, %100
  %102 = shl nuw nsw i32 %3, 4
  %103 = and i32 %102, 16256
  %104 = getelementptr i8, ptr addrspace(3) @butterflies.points, i32 %103
  %105 = getelementptr <2 x float>, ptr addrspace(3) %104, i32 %85
  store <2 x float> %101, ptr addrspace(3) %105, align 8, !tbaa !7
  %106 = fsub <2 x float> %83, %100
  %107 = getelementptr i8, ptr addrspace(3) %105, i32 64
  store <2 x float> %106, ptr addrspace(3) %107, align 8, !tbaa !7
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %108 = load <2 x float>, ptr addrspace(3) %14, align 8, !tbaa !7
  %109 = load <2 x float>, ptr addrspace(3) %15, align 8, !tbaa !7
  %110 = and i32 %3, 15
  %111 = shl nuw nsw i32 %110, 3
  %112 = zext nneg i32 %111 to i64
  %113 = getelementptr inbounds nuw <2 x float>, ptr addrspace(1) %0, i64 %112
  %114 = load <2 x float>, ptr addrspace(1) %113, align 8, !tbaa !7, !amdgpu.noclobber !8
  %115 = extractelement <2 x float> %109, i64 0
  %116 = extractelement <2 x float> %114, i64 0
  %117 = extractelement <2 x float> %109, i64 1
  %118 = extractelement <2 x float> %114, i64 1
  %119 = fneg float %118
  %120 = fmul float %117, %119
  %121 = tail call float @llvm.fmuladd.f32(float %115, float %116, float %120)
  %122 = insertelement <2 x float> poison, float %121, i64 0
  %123 = fmul float %117, %116
  %124 = tail call float @llvm.fmuladd.f32(float %115, float %118, float %123)
  %125 = insertelement <2 x float> %122, float %124, i64 1
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %126 = fadd <2 x float> %108, %125
  %127 = shl nuw nsw i32 %3, 4
  %128 = and i32 %127, 16128
  %129 = getelementptr i8, ptr addrspace(3) @butterflies.points, i32 %128
  %130 = getelementptr <2 x float>, ptr addrspace(3) %129, i32 %110
  store <2 x float> %126, ptr addrspace(3) %130, align 8, !tbaa !7
  %131 = fsub <2 x float> %108, %125
  %132 = getelementptr i8, ptr addrspace(3) %130, i32 128
  store <2 x float> %131, ptr addrspace(3) %132, align 8, !tbaa !7
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %133 = load <2 x float>, ptr addrspace(3) %14, align 8, !tbaa !7
  %134 = load <2 x float>, ptr addrspace(3) %15, align 8, !tbaa !7
  %135 = and i32 %3, 31
  %136 = shl nuw nsw i32 %135, 2
  %137 = zext nneg i32 %136 to i64
  %138 = getelementptr inbounds nuw <2 x float>, ptr addrspace(1) %0, i64 %137
  %139 = load <2 x float>, ptr addrspace(1) %138, align 8, !tbaa !7, !amdgpu.noclobber !8
  %140 = extractelement <2 x float> %134, i64 0
  %141 = extractelement <2 x float> %139, i64 0
  %142 = extractelement <2 x float> %134, i64 1
  %143 = extractelement <2 x float> %139, i64 1
  %144 = fneg float %143
  %145 = fmul float %142, %144
  %146 = tail call float @llvm.fmuladd.f32(float %140, float %141, float %145)
  %147 = insertelement <2 x float> poison, float %146, i64 0
  %148 = fmul float %142, %141
  %149 = tail call float @llvm.fmuladd.f32(float %140, float %143, float %148)
  %150 = insertelement <2 x float> %147, float %149, i64 1
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %151 = fadd <2 x float> %133, %150
  %152 = shl nuw nsw i32 %3, 4
  %153 = and i32 %152, 15872
  %154 = getelementptr i8, ptr addrspace(3) @butterflies.points, i32 %153
  %155 = getelementptr <2 x float>, ptr addrspace(3) %154, i32 %135
  store <2 x float> %151, ptr addrspace(3) %155, align 8, !tbaa !7
  %156 = fsub <2 x float> %133, %150
  %157 = getelementptr i8, ptr addrspace(3) %155, i32 256
  store <2 x float> %156, ptr addrspace(3) %157, align 8, !tbaa !7
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %158 = load <2 x float>, ptr addrspace(3) %14, align 8, !tbaa !7
  %159 = load <2 x float>, ptr addrspace(3) %15, align 8, !tbaa !7
  %160 = and i32 %3, 63
  %161 = shl nuw nsw i32 %160, 1
  %162 = zext nneg i32 %161 to i64
  %163 = getelementptr inbounds nuw <2 x float>, ptr addrspace(1) %0, i64 %162
  %164 = load <2 x float>, ptr addrspace(1) %163, align 8, !tbaa !7, !amdgpu.noclobber !8
  %165 = extractelement <2 x float> %159, i64 0
  %166 = extractelement <2 x float> %164, i64 0
  %167 = extractelement <2 x float> %159, i64 1
  %168 = extractelement <2 x float> %164, i64 1
  %169 = fneg float %168
  %170 = fmul float %167, %169
  %171 = tail call float @llvm.fmuladd.f32(float %165, float %166, float %170)
  %172 = insertelement <2 x float> poison, float %171, i64 0
  %173 = fmul float %167, %166
  %174 = tail call float @llvm.fmuladd.f32(float %165, float %168, float %173)
  %175 = insertelement <2 x float> %172, float %174, i64 1
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %176 = fadd <2 x float> %158, %175
  %177 = shl nuw nsw i32 %3, 4
  %178 = and i32 %177, 15360
  %179 = getelementptr i8, ptr addrspace(3) @butterflies.points, i32 %178
  %180 = getelementptr <2 x float>, ptr addrspace(3) %179, i32 %160
  store <2 x float> %176, ptr addrspace(3) %180, align 8, !tbaa !7
  %181 = fsub <2 x float> %158, %175
  %182 = getelementptr i8, ptr addrspace(3) %180, i32 512
  store <2 x float> %181, ptr addrspace(3) %182, align 8, !tbaa !7
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %183 = load <2 x float>, ptr addrspace(3) %14, align 8, !tbaa !7
  %184 = load <2 x float>, ptr addrspace(3) %15, align 8, !tbaa !7
  %185 = and i32 %3, 127
  %186 = zext nneg i32 %185 to i64
  %187 = getelementptr inbounds nuw <2 x float>, ptr addrspace(1) %0, i64 %186
  %188 = load <2 x float>, ptr addrspace(1) %187, align 8, !tbaa !7, !amdgpu.noclobber !8
  %189 = extractelement <2 x float> %184, i64 0
  %190 = extractelement <2 x float> %188, i64 0
  %191 = extractelement <2 x float> %184, i64 1
  %192 = extractelement <2 x float> %188, i64 1
  %193 = fneg float %192
  %194 = fmul float %191, %193
  %195 = tail call float @llvm.fmuladd.f32(float %189, float %190, float %194)
  %196 = insertelement <2 x float> poison, float %195, i64 0
  %197 = fmul float %191, %190
  %198 = tail call float @llvm.fmuladd.f32(float %189, float %192, float %197)
  %199 = insertelement <2 x float> %196, float %198, i64 1
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %200 = fadd <2 x float> %183, %199
  %201 = shl nuw nsw i32 %3, 4
  %202 = and i32 %201, 14336
  %203 = getelementptr i8, ptr addrspace(3) @butterflies.points, i32 %202
  %204 = getelementptr <2 x float>, ptr addrspace(3) %203, i32 %185
  store <2 x float> %200, ptr addrspace(3) %204, align 8, !tbaa !7
  %205 = fsub <2 x float> %183, %199
  %206 = getelementptr i8, ptr addrspace(3) %204, i32 1024
  store <2 x float> %205, ptr addrspace(3) %206, align 8, !tbaa !7
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %207 = load <2 x float>, ptr addrspace(3) %14, align 8, !tbaa !7
  %208 = load <2 x float>, ptr addrspace(3) %15, align 8, !tbaa !7
  store <2 x float> %207, ptr addrspace(1) %8, align 8, !tbaa !7
  store <2 x float> %208, ptr addrspace(1) %12, align 8, !tbaa !7
  ret void
}

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.fmuladd.f32(float, float, float) #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.x() #2

; Function Attrs: convergent mustprogress nocallback nofree nounwind willreturn
declare void @llvm.amdgcn.s.barrier() #3

attributes #0 = { convergent mustprogress nofree norecurse nounwind willreturn "amdgpu-flat-work-group-size"="1,128" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "no-builtins" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="false" }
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
!7 = !{!5, !5, i64 0}
!8 = !{}
