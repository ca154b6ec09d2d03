; ModuleID = 'convolve_layer.c'
source_filename = "convolve_layer.c"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: readwrite)
define protected amdgpu_kernel void @convolve_layer(i32 noundef %0, i32 noundef %1, i32 noundef %2, i32 noundef %3, ptr addrspace(1) noalias noundef readonly captures(none) %4, ptr addrspace(1) noalias noundef readonly captures(none) %5, ptr addrspace(1) noalias noundef writeonly captures(none) %6) local_unnamed_addr #0 {
  %8 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %9 = tail call align 8 dereferenceable(256) ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %10 = getelementptr inbounds nuw i8, ptr addrspace(4) %9, i64 12
  %11 = load i16, ptr addrspace(4) %10, align 4, !range !7, !invariant.load !8, !noundef !8
  %12 = zext nneg i16 %11 to i32
  %13 = mul nsw i32 %8, %12
  %14 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %15 = add nsw i32 %13, %14
  %16 = sdiv i32 %15, %2
  %17 = mul i32 %16, %2
  %18 = sub i32 %15, %17
  %19 = sdiv i32 %16, %3
  %20 = mul i32 %19, %3
  %21 = sub i32 %16, %20
  %22 = icmp slt i32 %19, %0
  br i1 %22, label %23, label %218

23:                                               ; preds = %7
  %24 = icmp sgt i32 %1, 0
  br i1 %24, label %25, label %87

25:                                               ; preds = %23
  %26 = mul nsw i32 %19, %1
  %27 = add nsw i32 %18, -1
  %28 = icmp slt i32 %18, 1
  %29 = icmp slt i32 %21, 1
  %30 = or i32 %2, %3
  %31 = icmp slt i32 %30, 0
  %32 = or i1 %29, %31
  %33 = add nsw i32 %18, 1
  %34 = icmp slt i32 %21, 1
  %35 = or i32 %2, %3
  %36 = add nsw i32 %18, 2
  %37 = icmp slt i32 %18, -1
  %38 = icmp sgt i32 %36, %2
  %39 = icmp slt i32 %21, 1
  %40 = icmp slt i32 %3, 0
  %41 = or i1 %39, %40
  %42 = or i1 %38, %41
  %43 = or i32 %21, %3
  %44 = or i32 %2, %43
  %45 = icmp slt i32 %44, 0
  %46 = or i32 %21, %3
  %47 = or i32 %2, %46
  %48 = icmp sgt i32 %36, %2
  %49 = or i32 %21, %3
  %50 = icmp slt i32 %49, 0
  %51 = or i1 %48, %50
  %52 = add nsw i32 %21, 2
  %53 = icmp slt i32 %2, 0
  %54 = icmp slt i32 %21, -1
  %55 = icmp sgt i32 %52, %3
  %56 = or i1 %54, %55
  %57 = icmp slt i32 %21, -1
  %58 = icmp sgt i32 %52, %3
  %59 = or i1 %57, %58
  %60 = icmp sgt i32 %36, %2
  %61 = icmp slt i32 %21, -1
  %62 = icmp sgt i32 %52, %3
  %63 = or i1 %61, %62
  %64 = or i1 %28, %32
  %65 = or i32 %18, %35
  %66 = icmp slt i32 %65, 0
  %67 = or i1 %34, %66
  %68 = select i1 %37, i1 true, i1 %42
  %69 = or i1 %28, %45
  %70 = or i32 %18, %47
  %71 = icmp sgt i32 %70, -1
  %72 = select i1 %37, i1 true, i1 %51
  %73 = or i1 %28, %53
  %74 = select i1 %73, i1 true, i1 %56
  %75 = or i32 %18, %2
  %76 = icmp slt i32 %75, 0
  %77 = select i1 %76, i1 true, i1 %59
  %78 = select i1 %37, i1 true, i1 %60
  %79 = select i1 %78, i1 true, i1 %63
  br label %80

80:                                               ; preds = %25, %214
  %81 = phi float [ 0.000000e+00, %25 ], [ %215, %214 ]
  %82 = phi i32 [ 0, %25 ], [ %216, %214 ]
  %83 = mul nsw i32 %82, %3
  %84 = add i32 %83, -1
  %85 = add nsw i32 %82, %26
  %86 = mul nsw i32 %85, 9
  br i1 %64, label %102, label %91

87:                                               ; preds = %214, %23
  %88 = phi float [ 0.000000e+00, %23 ], [ %215, %214 ]
  %89 = sext i32 %15 to i64
  %90 = getelementptr inbounds float, ptr addrspace(1) %6, i64 %89
  store float %88, ptr addrspace(1) %90, align 4, !tbaa !9
  br label %218

91:                                               ; preds = %80
  %92 = add i32 %84, %21
  %93 = mul nsw i32 %92, %2
  %94 = add nsw i32 %27, %93
  %95 = sext i32 %94 to i64
  %96 = getelementptr inbounds float, ptr addrspace(1) %4, i64 %95
  %97 = load float, ptr addrspace(1) %96, align 4, !tbaa !9, !amdgpu.noclobber !8
  %98 = sext i32 %86 to i64
  %99 = getelementptr inbounds float, ptr addrspace(1) %5, i64 %98
  %100 = load float, ptr addrspace(1) %99, align 4, !tbaa !9, !amdgpu.noclobber !8
  %101 = tail call float @llvm.fmuladd.f32(float %97, float %100, float %81)
  br label %102

102:                                              ; preds = %80, %91
  %103 = phi float [ %101, %91 ], [ %81, %80 ]
  br i1 %67, label %116, label %104

104:                                              ; preds = %102
  %105 = add i32 %84, %21
  %106 = mul nsw i32 %105, %2
  %107 = add nsw i32 %18, %106
  %108 = sext i32 %107 to i64
  %109 = getelementptr inbounds float, ptr addrspace(1) %4, i64 %108
  %110 = load float, ptr addrspace(1) %109, align 4, !tbaa !9, !amdgpu.noclobber !8
  %111 = sext i32 %86 to i64
  %112 = getelementptr float, ptr addrspace(1) %5, i64 %111
  %113 = getelementptr i8, ptr addrspace(1) %112, i64 4
  %114 = load float, ptr addrspace(1) %113, align 4, !tbaa !9, !amdgpu.noclobber !8
  %115 = tail call float @llvm.fmuladd.f32(float %110, float %114, float %103)
  br label %116

116:                                              ; preds = %102, %104
  %117 = phi float [ %115, %104 ], [ %103, %102 ]
  br i1 %68, label %130, label %118

118:                                              ; preds = %116
  %119 = add i32 %84, %21
  %120 = mul nsw i32 %119, %2
  %121 = add nsw i32 %33, %120
  %122 = sext i32 %121 to i64
  %123 = getelementptr inbounds float, ptr addrspace(1) %4, i64 %122
  %124 = load float, ptr addrspace(1) %123, align 4, !tbaa !9, !amdgpu.noclobber !8
  %125 = sext i32 %86 to i64
  %126 = getelementptr float, ptr addrspace(1) %5, i64 %125
  %127 = getelementptr i8, ptr addrspace(1) %126, i64 8
  %128 = load float, ptr addrspace(1) %127, align 4, !tbaa !9, !amdgpu.noclobber !8
  %129 = tail call float @llvm.fmuladd.f32(float %124, float %128, float %117)
  br label %130

130:                                              ; preds = %116, %118
  %131 = phi float [ %129, %118 ], [ %117, %116 ]
  br i1 %69, label %144, label %132

132:                                              ; preds = %130
  %133 = add i32 %83, %21
  %134 = mul nsw i32 %133, %2
  %135 = add nsw i32 %27, %134
  %136 = sext i32 %135 to i64
  %137 = getelementptr inbounds float, ptr addrspace(1) %4, i64 %136
  %138 = load float, ptr addrspace(1) %137, align 4, !tbaa !9, !amdgpu.noclobber !8
  %139 = sext i32 %86 to i64
  %140 = getelementptr float, ptr addrspace(1) %5, i64 %139
  %141 = getelementptr i8, ptr addrspace(1) %140, i64 12
  %142 = load float, ptr addrspace(1) %141, align 4, !tbaa !9, !amdgpu.noclobber !8
  %143 = tail call float @llvm.fmuladd.f32(float %138, float %142, float %131)
  br label %144

144:                                              ; preds = %130, %132
  %145 = phi float [ %143, %132 ], [ %131, %130 ]
  br i1 %71, label %146, label %158

146:                                              ; preds = %144
  %147 = add i32 %83, %21
  %148 = mul nsw i32 %147, %2
  %149 = add nsw i32 %18, %148
  %150 = sext i32 %149 to i64
  %151 = getelementptr inbounds float, ptr addrspace(1) %4, i64 %150
  %152 = load float, ptr addrspace(1) %151, align 4, !tbaa !9, !amdgpu.noclobber !8
  %153 = sext i32 %86 to i64
  %154 = getelementptr float, ptr addrspace(1) %5, i64 %153
  %155 = getelementptr i8, ptr addrspace(1) %154, i64 16
  %156 = load float, ptr addrspace(1) %155, align 4, !tbaa !9, !amdgpu.noclobber !8
  %157 = tail call float @llvm.fmuladd.f32(float %152, float %156, float %145)
  br label %158

158:                                              ; preds = %144, %146
  %159 = phi float [ %157, %146 ], [ %145, %144 ]
  br i1 %72, label %172, label %160

160:                                              ; preds = %158
  %161 = add i32 %83, %21
  %162 = mul nsw i32 %161, %2
  %163 = add nsw i32 %33, %162
  %164 = sext i32 %163 to i64
  %165 = getelementptr inbounds float, ptr addrspace(1) %4, i64 %164
  %166 = load float, ptr addrspace(1) %165, align 4, !tbaa !9, !amdgpu.noclobber !8
  %167 = sext i32 %86 to i64
  %168 = getelementptr float, ptr addrspace(1) %5, i64 %167
  %169 = getelementptr i8, ptr addrspace(1) %168, i64 20
  %170 = load float, ptr addrspace(1) %169, align 4, !tbaa !9, !amdgpu.noclobber !8
  %171 = tail call float @llvm.fmuladd.f32(float %166, float %170, float %159)
  br label %172

172:                                              ; preds = %158, %160
  %173 = phi float [ %171, %160 ], [ %159, %158 ]
  br i1 %74, label %186, label %174

174:                                              ; preds = %172
  %175 = add i32 %84, %52
  %176 = mul nsw i32 %175, %2
  %177 = add nsw i32 %27, %176
  %178 = sext i32 %177 to i64
  %179 = getelementptr inbounds float, ptr addrspace(1) %4, i64 %178
  %180 = load float, ptr addrspace(1) %179, align 4, !tbaa !9, !amdgpu.noclobber !8
  %181 = sext i32 %86 to i64
  %182 = getelementptr float, ptr addrspace(1) %5, i64 %181
  %183 = getelementptr i8, ptr addrspace(1) %182, i64 24
  %184 = load float, ptr addrspace(1) %183, align 4, !tbaa !9, !amdgpu.noclobber !8
  %185 = tail call float @llvm.fmuladd.f32(float %180, float %184, float %173)
  br label %186

186:                                              ; preds = %172, %174
  %187 = phi float [ %185, %174 ], [ %173, %172 ]
  br i1 %77, label %200, label %188

188:                                              ; preds = %186
  %189 = add i32 %84, %52
  %190 = mul nsw i32 %189, %2
  %191 = add nsw i32 %18, %190
  %192 = sext i32 %191 to i64
  %193 = getelementptr inbounds float, ptr addrspace(1) %4, i64 %192
  %194 = load float, ptr addrspace(1) %193, align 4, !tbaa !9, !amdgpu.noclobber !8
  %195 = sext i32 %86 to i64
  %196 = getelementptr float, ptr addrspace(1) %5, i64 %195
  %197 = getelementptr i8, ptr addrspace(1) %196, i64 28
  %198 = load float, ptr addrspace(1) %197, align 4, !tbaa !9, !amdgpu.noclobber !8
  %199 = tail call float @llvm.fmuladd.f32(float %194, float %198, float %187)
  br label %200

200:                                              ; preds = %186, %188
  %201 = phi float [ %199, %188 ], [ %187, %186 ]
  br i1 %79, label %214, label %202

202:                                              ; preds = %200
  %203 = add i32 %84, %52
  %204 = mul nsw i32 %203, %2
  %205 = add nsw i32 %33, %204
  %206 = sext i32 %205 to i64
  %207 = getelementptr inbounds float, ptr addrspace(1) %4, i64 %206
  %208 = load float, ptr addrspace(1) %207, align 4, !tbaa !9, !amdgpu.noclobber !8
  %209 = sext i32 %86 to i64
  %210 = getelementptr float, ptr addrspace(1) %5, i64 %209
  %211 = getelementptr i8, ptr addrspace(1) %210, i64 32
  %212 = load float, ptr addrspace(1) %211, align 4, !tbaa !9, !amdgpu.noclobber !8
  %213 = tail call float @llvm.fmuladd.f32(float %208, float %212, float %201)
  br label %214

214:                                              ; preds = %200, %202
  %215 = phi float [ %213, %202 ], [ %201, %200 ]
  %216 = add nuw nsw i32 %82, 1
  %217 = icmp eq i32 %216, %1
  br i1 %217, label %87, label %80, !llvm.loop !11

218:                                              ; preds = %7, %87
  ret void
}

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.fmuladd.f32(float, float, float) #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.x() #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef align 4 ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr() #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #2

attributes #0 = { nofree norecurse nosync nounwind memory(argmem: readwrite) "amdgpu-flat-work-group-size"="1,256" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "no-builtins" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="false" }
attributes #1 = { mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #2 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }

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
