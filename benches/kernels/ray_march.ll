; ModuleID = 'ray_march.c'
source_filename = "ray_march.c"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

; Function Attrs: nofree norecurse nosync nounwind memory(argmem: write)
define protected amdgpu_kernel void @ray_march(i32 noundef %0, i32 noundef %1, ptr addrspace(1) noalias noundef writeonly captures(none) %2) local_unnamed_addr #0 {
  %4 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %5 = tail call align 8 ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %6 = getelementptr inbounds nuw i8, ptr addrspace(4) %5, i64 12
  %7 = load i16, ptr addrspace(4) %6, align 4, !range !7, !invariant.load !8, !noundef !8
  %8 = zext nneg i16 %7 to i32
  %9 = mul nsw i32 %4, %8
  %10 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %11 = add nsw i32 %9, %10
  %12 = tail call i32 @llvm.amdgcn.workgroup.id.y()
  %13 = getelementptr inbounds nuw i8, ptr addrspace(4) %5, i64 14
  %14 = load i16, ptr addrspace(4) %13, align 2, !range !7, !invariant.load !8, !noundef !8
  %15 = zext nneg i16 %14 to i32
  %16 = mul nsw i32 %12, %15
  %17 = tail call i32 @llvm.amdgcn.workitem.id.y()
  %18 = add nsw i32 %16, %17
  %19 = sitofp i32 %11 to float
  %20 = sitofp i32 %0 to float
  %21 = fdiv float %19, %20
  %22 = fadd float %21, -5.000000e-01
  %23 = sitofp i32 %18 to float
  %24 = fdiv float %23, %20
  %25 = fsub float 0x3FD3333340000000, %24
  %26 = tail call float @llvm.fma.f32(float %25, float %25, float 1.000000e+00)
  %27 = tail call float @llvm.fma.f32(float %22, float %22, float %26)
  %28 = tail call float @llvm.sqrt.f32(float %27)
  %29 = fdiv float 1.000000e+00, %28
  %30 = fmul float %22, %29
  %31 = fmul float %25, %29
  %32 = icmp sgt i32 %1, 0
  br i1 %32, label %38, label %279

33:                                               ; preds = %276
  %34 = add nuw nsw i32 %41, 1
  %35 = icmp slt i32 %34, %1
  %36 = fcmp olt float %277, 2.000000e+01
  %37 = select i1 %35, i1 %36, i1 false
  br i1 %37, label %38, label %279, !llvm.loop !9

38:                                               ; preds = %3, %33
  %39 = phi i32 [ %278, %33 ], [ 16760960, %3 ]
  %40 = phi float [ %277, %33 ], [ 0.000000e+00, %3 ]
  %41 = phi i32 [ %34, %33 ], [ 0, %3 ]
  %42 = tail call float @llvm.fma.f32(float %30, float %40, float 0.000000e+00)
  %43 = tail call float @llvm.fma.f32(float %31, float %40, float 0x3FE99999A0000000)
  %44 = tail call float @llvm.fma.f32(float %29, float %40, float -4.000000e+00)
  %45 = fadd float %42, 0x3FE6666660000000
  %46 = fmul float %44, %44
  %47 = tail call float @llvm.fma.f32(float %43, float %43, float %46)
  %48 = tail call float @llvm.fma.f32(float %45, float %45, float %47)
  %49 = tail call float @llvm.sqrt.f32(float %48)
  %50 = fadd float %49, 0xBFE99999A0000000
  %51 = fadd float %42, 0xBFE99999A0000000
  %52 = tail call float @llvm.fabs.f32(float %51)
  %53 = fadd float %52, -5.000000e-01
  %54 = tail call float @llvm.maxnum.f32(float %53, float 0.000000e+00)
  %55 = tail call float @llvm.fabs.f32(float %43)
  %56 = fadd float %55, 0xBFE6666660000000
  %57 = tail call float @llvm.maxnum.f32(float %56, float 0.000000e+00)
  %58 = tail call float @llvm.fabs.f32(float %44)
  %59 = fadd float %58, -5.000000e-01
  %60 = tail call float @llvm.maxnum.f32(float %59, float 0.000000e+00)
  %61 = fmul float %60, %60
  %62 = tail call float @llvm.fma.f32(float %57, float %57, float %61)
  %63 = tail call float @llvm.fma.f32(float %54, float %54, float %62)
  %64 = tail call float @llvm.sqrt.f32(float %63)
  %65 = fadd float %64, 0xBFB99999A0000000
  %66 = tail call float @llvm.fma.f32(float %42, float %42, float %46)
  %67 = tail call float @llvm.sqrt.f32(float %66)
  %68 = fadd float %67, 0xBFFCCCCCC0000000
  %69 = fmul float %43, %43
  %70 = tail call float @llvm.fma.f32(float %68, float %68, float %69)
  %71 = tail call float @llvm.sqrt.f32(float %70)
  %72 = fadd float %71, 0xBFC3333340000000
  %73 = fsub float %50, %65
  %74 = tail call float @llvm.fabs.f32(float %73)
  %75 = fsub float 0x3FD99999A0000000, %74
  %76 = tail call float @llvm.maxnum.f32(float %75, float 0.000000e+00)
  %77 = tail call float @llvm.minnum.f32(float %50, float %65)
  %78 = fmul float %76, %76
  %79 = fmul float %78, 6.250000e-01
  %80 = fsub float %77, %79
  %81 = tail call float @llvm.minnum.f32(float %80, float %72)
  %82 = fadd float %43, 1.000000e+00
  %83 = tail call float @llvm.minnum.f32(float %81, float %82)
  %84 = fcmp uge float %83, 0x3F747AE140000000
  br i1 %84, label %274, label %85

85:                                               ; preds = %38
  %86 = fadd float %42, 0x3F847AE140000000
  %87 = fadd float %86, 0x3FE6666660000000
  %88 = tail call float @llvm.fma.f32(float %87, float %87, float %47)
  %89 = tail call float @llvm.sqrt.f32(float %88)
  %90 = fadd float %89, 0xBFE99999A0000000
  %91 = fadd float %86, 0xBFE99999A0000000
  %92 = tail call float @llvm.fabs.f32(float %91)
  %93 = fadd float %92, -5.000000e-01
  %94 = tail call float @llvm.maxnum.f32(float %93, float 0.000000e+00)
  %95 = tail call float @llvm.fma.f32(float %94, float %94, float %62)
  %96 = tail call float @llvm.sqrt.f32(float %95)
  %97 = fadd float %96, 0xBFB99999A0000000
  %98 = tail call float @llvm.fma.f32(float %86, float %86, float %46)
  %99 = tail call float @llvm.sqrt.f32(float %98)
  %100 = fadd float %99, 0xBFFCCCCCC0000000
  %101 = tail call float @llvm.fma.f32(float %100, float %100, float %69)
  %102 = tail call float @llvm.sqrt.f32(float %101)
  %103 = fadd float %102, 0xBFC3333340000000
  %104 = fsub float %90, %97
  %105 = tail call float @llvm.fabs.f32(float %104)
  %106 = fsub float 0x3FD99999A0000000, %105
  %107 = tail call float @llvm.maxnum.f32(float %106, float 0.000000e+00)
  %108 = tail call float @llvm.minnum.f32(float %90, float %97)
  %109 = fmul float %107, %107
  %110 = fmul float %109, 6.250000e-01
  %111 = fsub float %108, %110
  %112 = tail call float @llvm.minnum.f32(float %111, float %103)
  %113 = tail call float @llvm.minnum.f32(float %112, float %82)
  %114 = fsub float %113, %83
  %115 = fadd float %43, 0x3F847AE140000000
  %116 = tail call float @llvm.fma.f32(float %115, float %115, float %46)
  %117 = tail call float @llvm.fma.f32(float %45, float %45, float %116)
  %118 = tail call float @llvm.sqrt.f32(float %117)
  %119 = fadd float %118, 0xBFE99999A0000000
  %120 = tail call float @llvm.fabs.f32(float %115)
  %121 = fadd float %120, 0xBFE6666660000000
  %122 = tail call float @llvm.maxnum.f32(float %121, float 0.000000e+00)
  %123 = tail call float @llvm.fma.f32(float %122, float %122, float %61)
  %124 = tail call float @llvm.fma.f32(float %54, float %54, float %123)
  %125 = tail call float @llvm.sqrt.f32(float %124)
  %126 = fadd float %125, 0xBFB99999A0000000
  %127 = fmul float %115, %115
  %128 = tail call float @llvm.fma.f32(float %68, float %68, float %127)
  %129 = tail call float @llvm.sqrt.f32(float %128)
  %130 = fadd float %129, 0xBFC3333340000000
  %131 = fsub float %119, %126
  %132 = tail call float @llvm.fabs.f32(float %131)
  %133 = fsub float 0x3FD99999A0000000, %132
  %134 = tail call float @llvm.maxnum.f32(float %133, float 0.000000e+00)
  %135 = tail call float @llvm.minnum.f32(float %119, float %126)
  %136 = fmul float %134, %134
  %137 = fmul float %136, 6.250000e-01
  %138 = fsub float %135, %137
  %139 = tail call float @llvm.minnum.f32(float %138, float %130)
  %140 = fadd float %115, 1.000000e+00
  %141 = tail call float @llvm.minnum.f32(float %139, float %140)
  %142 = fsub float %141, %83
  %143 = fadd float %44, 0x3F847AE140000000
  %144 = fmul float %143, %143
  %145 = tail call float @llvm.fma.f32(float %43, float %43, float %144)
  %146 = tail call float @llvm.fma.f32(float %45, float %45, float %145)
  %147 = tail call float @llvm.sqrt.f32(float %146)
  %148 = fadd float %147, 0xBFE99999A0000000
  %149 = tail call float @llvm.fabs.f32(float %143)
  %150 = fadd float %149, -5.000000e-01
  %151 = tail call float @llvm.maxnum.f32(float %150, float 0.000000e+00)
  %152 = fmul float %151, %151
  %153 = tail call float @llvm.fma.f32(float %57, float %57, float %152)
  %154 = tail call float @llvm.fma.f32(float %54, float %54, float %153)
  %155 = tail call float @llvm.sqrt.f32(float %154)
  %156 = fadd float %155, 0xBFB99999A0000000
  %157 = tail call float @llvm.fma.f32(float %42, float %42, float %144)
  %158 = tail call float @llvm.sqrt.f32(float %157)
  %159 = fadd float %158, 0xBFFCCCCCC0000000
  %160 = tail call float @llvm.fma.f32(float %159, float %159, float %69)
  %161 = tail call float @llvm.sqrt.f32(float %160)
  %162 = fadd float %161, 0xBFC3333340000000
  %163 = fsub float %148, %156
  %164 = tail call float @llvm.fabs.f32(float %163)
  %165 = fsub float 0x3FD99999A0000000, %164
  %166 = tail call float @llvm.maxnum.f32(float %165, float 0.000000e+00)
  %167 = tail call float @llvm.minnum.f32(float %148, float %156)
  %168 = fmul float %166, %166
  %169 = fmul float %168, 6.250000e-01
  %170 = fsub float %167, %169
  %171 = tail call float @llvm.minnum.f32(float %170, float %162)
  %172 = tail call float @llvm.minnum.f32(float %171, float %82)
  %173 = fsub float %172, %83
  %174 = fmul float %173, %173
  %175 = tail call float @llvm.fma.f32(float %142, float %142, float %174)
  %176 = tail call float @llvm.fma.f32(float %114, float %114, float %175)
  %177 = tail call float @llvm.sqrt.f32(float %176)
  %178 = fdiv float 1.000000e+00, %177
  %179 = fmul float %114, %178
  %180 = fmul float %142, %178
  %181 = fmul float %173, %178
  %182 = fmul float %181, 0xBFD70A3D80000000
  %183 = tail call float @llvm.fma.f32(float %180, float 0x3FE99999A0000000, float %182)
  %184 = tail call float @llvm.fma.f32(float %179, float 0x3FDEB851E0000000, float %183)
  %185 = tail call float @llvm.maxnum.f32(float %184, float 0.000000e+00)
  %186 = tail call float @llvm.minnum.f32(float %185, float 1.000000e+00)
  br label %192

187:                                              ; preds = %244
  %188 = add nuw nsw i32 %195, 1
  %189 = icmp sge i32 %188, %1
  %190 = fcmp uge float %245, 5.000000e+00
  %191 = select i1 %189, i1 true, i1 %190
  br i1 %191, label %247, label %192, !llvm.loop !11

192:                                              ; preds = %85, %187
  %193 = phi float [ %246, %187 ], [ 1.000000e+00, %85 ]
  %194 = phi float [ %245, %187 ], [ 0x3FA99999A0000000, %85 ]
  %195 = phi i32 [ %188, %187 ], [ 0, %85 ]
  %196 = tail call float @llvm.fma.f32(float %194, float 0x3FDEB851E0000000, float %42)
  %197 = tail call float @llvm.fma.f32(float %194, float 0x3FE99999A0000000, float %43)
  %198 = tail call float @llvm.fma.f32(float %194, float 0xBFD70A3D80000000, float %44)
  %199 = fadd float %196, 0x3FE6666660000000
  %200 = fmul float %198, %198
  %201 = tail call float @llvm.fma.f32(float %197, float %197, float %200)
  %202 = tail call float @llvm.fma.f32(float %199, float %199, float %201)
  %203 = tail call float @llvm.sqrt.f32(float %202)
  %204 = fadd float %203, 0xBFE99999A0000000
  %205 = fadd float %196, 0xBFE99999A0000000
  %206 = tail call float @llvm.fabs.f32(float %205)
  %207 = fadd float %206, -5.000000e-01
  %208 = tail call float @llvm.maxnum.f32(float %207, float 0.000000e+00)
  %209 = tail call float @llvm.fabs.f32(float %197)
  %210 = fadd float %209, 0xBFE6666660000000
  %211 = tail call float @llvm.maxnum.f32(float %210, float 0.000000e+00)
  %212 = tail call float @llvm.fabs.f32(float %198)
  %213 = fadd float %212, -5.000000e-01
  %214 = tail call float @llvm.maxnum.f32(float %213, float 0.000000e+00)
  %215 = fmul float %214, %214
  %216 = tail call float @llvm.fma.f32(float %211, float %211, float %215)
  %217 = tail call float @llvm.fma.f32(float %208, float %208, float %216)
  %218 = tail call float @llvm.sqrt.f32(float %217)
  %219 = fadd float %218, 0xBFB99999A0000000
  %220 = tail call float @llvm.fma.f32(float %196, float %196, float %200)
  %221 = tail call float @llvm.sqrt.f32(float %220)
  %222 = fadd float %221, 0xBFFCCCCCC0000000
  %223 = fmul float %197, %197
  %224 = tail call float @llvm.fma.f32(float %222, float %222, float %223)
  %225 = tail call float @llvm.sqrt.f32(float %224)
  %226 = fadd float %225, 0xBFC3333340000000
  %227 = fsub float %204, %219
  %228 = tail call float @llvm.fabs.f32(float %227)
  %229 = fsub float 0x3FD99999A0000000, %228
  %230 = tail call float @llvm.maxnum.f32(float %229, float 0.000000e+00)
  %231 = tail call float @llvm.minnum.f32(float %204, float %219)
  %232 = fmul float %230, %230
  %233 = fmul float %232, 6.250000e-01
  %234 = fsub float %231, %233
  %235 = tail call float @llvm.minnum.f32(float %234, float %226)
  %236 = fadd float %197, 1.000000e+00
  %237 = tail call float @llvm.minnum.f32(float %235, float %236)
  %238 = fcmp uge float %237, 0x3F50624DE0000000
  br i1 %238, label %239, label %244

239:                                              ; preds = %192
  %240 = fmul float %237, 8.000000e+00
  %241 = fdiv float %240, %194
  %242 = tail call float @llvm.minnum.f32(float %193, float %241)
  %243 = fadd float %194, %237
  br label %244

244:                                              ; preds = %239, %192
  %245 = phi float [ %243, %239 ], [ %194, %192 ]
  %246 = phi float [ %242, %239 ], [ %193, %192 ]
  br i1 %238, label %187, label %247

247:                                              ; preds = %244, %187
  %248 = phi float [ 0.000000e+00, %244 ], [ %246, %187 ]
  %249 = fcmp olt float %43, 0xBFEFAE1480000000
  br i1 %249, label %250, label %260

250:                                              ; preds = %247
  %251 = tail call float @llvm.floor.f32(float %42)
  %252 = fptosi float %251 to i32
  %253 = tail call float @llvm.floor.f32(float %44)
  %254 = fptosi float %253 to i32
  %255 = add nsw i32 %252, %254
  %256 = and i32 %255, 1
  %257 = icmp eq i32 %256, 0
  %258 = select i1 %257, i32 255, i32 90
  %259 = uitofp nneg i32 %258 to float
  br label %260

260:                                              ; preds = %247, %250
  %261 = phi float [ 2.550000e+02, %247 ], [ %259, %250 ]
  %262 = fmul float %186, %248
  %263 = tail call float @llvm.fma.f32(float %262, float 0x3FECCCCCC0000000, float 0x3FB99999A0000000)
  %264 = fmul float %263, %261
  %265 = fptoui float %264 to i32
  %266 = fmul float %263, 2.200000e+02
  %267 = fptoui float %266 to i32
  %268 = shl i32 %267, 8
  %269 = fmul float %263, 1.800000e+02
  %270 = fptoui float %269 to i32
  %271 = shl i32 %270, 16
  %272 = or i32 %271, %268
  %273 = or i32 %272, %265
  br label %276

274:                                              ; preds = %38
  %275 = fadd float %40, %83
  br label %276

276:                                              ; preds = %274, %260
  %277 = phi float [ %40, %260 ], [ %275, %274 ]
  %278 = phi i32 [ %273, %260 ], [ %39, %274 ]
  br i1 %84, label %33, label %279

279:                                              ; preds = %276, %33, %3
  %280 = phi i32 [ 16760960, %3 ], [ %278, %33 ], [ %278, %276 ]
  %281 = mul nsw i32 %18, %0
  %282 = add nsw i32 %281, %11
  %283 = sext i32 %282 to i64
  %284 = getelementptr inbounds i32, ptr addrspace(1) %2, i64 %283
  store i32 %280, ptr addrspace(1) %284, align 4, !tbaa !3
  ret void
}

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

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.sqrt.f32(float) #2

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.fma.f32(float, float, float) #2

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.fabs.f32(float) #2

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.maxnum.f32(float, float) #2

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.minnum.f32(float, float) #2

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.floor.f32(float) #2

attributes #0 = { nofree norecurse nosync nounwind memory(argmem: write) "amdgpu-flat-work-group-size"="1,64" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-z" "no-builtins" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="false" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #2 = { mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }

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
!11 = distinct !{!11, !10}
