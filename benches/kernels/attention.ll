; ModuleID = 'attention.c'
source_filename = "attention.c"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

@attention.key_tile = internal unnamed_addr addrspace(3) global [512 x float] undef, align 4
@attention.value_tile = internal unnamed_addr addrspace(3) global [512 x float] undef, align 4

; Function Attrs: convergent nofree norecurse nounwind
define protected amdgpu_kernel void @attention(ptr addrspace(1) noalias noundef readonly captures(none) %0, ptr addrspace(1) noalias noundef readonly captures(none) %1, ptr addrspace(1) noalias noundef readonly captures(none) %2, ptr addrspace(1) noalias noundef writeonly captures(none) %3) local_unnamed_addr #0 {
  %5 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %6 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %7 = shl i32 %6, 6
  %8 = add nsw i32 %7, %5
  %9 = shl nsw i32 %8, 5
  %10 = sext i32 %9 to i64
  %11 = getelementptr inbounds half, ptr addrspace(1) %0, i64 %10
  %12 = load half, ptr addrspace(1) %11, align 2, !tbaa !7, !amdgpu.noclobber !9
  %13 = fpext half %12 to float
  %14 = fmul float %13, 0x3FD0527DC0000000
  %15 = or disjoint i32 %9, 1
  %16 = sext i32 %15 to i64
  %17 = getelementptr inbounds half, ptr addrspace(1) %0, i64 %16
  %18 = load half, ptr addrspace(1) %17, align 2, !tbaa !7, !amdgpu.noclobber !9
  %19 = fpext half %18 to float
  %20 = fmul float %19, 0x3FD0527DC0000000
  %21 = or disjoint i32 %9, 2
  %22 = sext i32 %21 to i64
  %23 = getelementptr inbounds half, ptr addrspace(1) %0, i64 %22
  %24 = load half, ptr addrspace(1) %23, align 2, !tbaa !7, !amdgpu.noclobber !9
  %25 = fpext half %24 to float
  %26 = fmul float %25, 0x3FD0527DC0000000
  %27 = or disjoint i32 %9, 3
  %28 = sext i32 %27 to i64
  %29 = getelementptr inbounds half, ptr addrspace(1) %0, i64 %28
  %30 = load half, ptr addrspace(1) %29, align 2, !tbaa !7, !amdgpu.noclobber !9
  %31 = fpext half %30 to float
  %32 = fmul float %31, 0x3FD0527DC0000000
  %33 = or disjoint i32 %9, 4
  %34 = sext i32 %33 to i64
  %35 = getelementptr inbounds half, ptr addrspace(1) %0, i64 %34
  %36 = load half, ptr addrspace(1) %35, align 2, !tbaa !7, !amdgpu.noclobber !9
  %37 = fpext half %36 to float
  %38 = fmul float %37, 0x3FD0527DC0000000
  %39 = or disjoint i32 %9, 5
  %40 = sext i32 %39 to i64
  %41 = getelementptr inbounds half, ptr addrspace(1) %0, i64 %40
  %42 = load half, ptr addrspace(1) %41, align 2, !tbaa !7, !amdgpu.noclobber !9
  %43 = fpext half %42 to float
  %44 = fmul float %43, 0x3FD0527DC0000000
  %45 = or disjoint i32 %9, 6
  %46 = sext i32 %45 to i64
  %47 = getelementptr inbounds half, ptr addrspace(1) %0, i64 %46
  %48 = load half, ptr addrspace(1) %47, align 2, !tbaa !7, !amdgpu.noclobber !9
  %49 = fpext half %48 to float
  %50 = fmul float %49, 0x3FD0527DC0000000
  %51 = or disjoint i32 %9, 7
  %52 = sext i32 %51 to i64
  %53 = getelementptr inbounds half, ptr addrspace(1) %0, i64 %52
  %54 = load half, ptr addrspace(1) %53, align 2, !tbaa !7, !amdgpu.noclobber !9
  %55 = fpext half %54 to float
  %56 = fmul float %55, 0x3FD0527DC0000000
  %57 = or disjoint i32 %9, 8
  %58 = sext i32 %57 to i64
  %59 = getelementptr inbounds half, ptr addrspace(1) %0, i64 %58
  %60 = load half, ptr addrspace(1) %59, align 2, !tbaa !7, !amdgpu.noclobber !9
  %61 = fpext half %60 to float
  %62 = fmul float %61, 0x3FD0527DC0000000
  %63 = or disjoint i32 %9, 9
  %64 = sext i32 %63 to i64
  %65 = getelementptr inbounds half, ptr addrspace(1) %0, i64 %64
  %66 = load half, ptr addrspace(1) %65, align 2, !tbaa !7, !amdgpu.noclobber !9
  %67 = fpext half %66 to float
  %68 = fmul float %67, 0x3FD0527DC0000000
  %69 = or disjoint i32 %9, 10
  %70 = sext i32 %69 to i64
  %71 = getelementptr inbounds half, ptr addrspace(1) %0, i64 %70
  %72 = load half, ptr addrspace(1) %71, align 2, !tbaa !7, !amdgpu.noclobber !9
  %73 = fpext half %72 to float
  %74 = fmul float %73, 0x3FD0527DC0000000
  %75 = or disjoint i32 %9, 11
  %76 = sext i32 %75 to i64
  %77 = getelementptr inbounds half, ptr addrspace(1) %0, i64 %76
  %78 = load half, ptr addrspace(1) %77, align 2, !tbaa !7, !amdgpu.noclobber !9
  %79 = fpext half %78 to float
  %80 = fmul float %79, 0x3FD0527DC0000000
  %81 = or disjoint i32 %9, 12
  %82 = sext i32 %81 to i64
  %83 = getelementptr inbounds half, ptr addrspace(1) %0, i64 %82
  %84 = load half, ptr addrspace(1) %83, align 2, !tbaa !7, !amdgpu.noclobber !9
  %85 = fpext half %84 to float
  %86 = fmul float %85, 0x3FD0527DC0000000
  %87 = or disjoint i32 %9, 13
  %88 = sext i32 %87 to i64
  %89 = getelementptr inbounds half, ptr addrspace(1) %0, i64 %88
  %90 = load half, ptr addrspace(1) %89, align 2, !tbaa !7, !amdgpu.noclobber !9
  %91 = fpext half %90 to float
  %92 = fmul float %91, 0x3FD0527DC0000000
  %93 = or disjoint i32 %9, 14
  %94 = sext i32 %93 to i64
  %95 = getelementptr inbounds half, ptr addrspace(1) %0, i64 %94
  %96 = load half, ptr addrspace(1) %95, align 2, !tbaa !7, !amdgpu.noclobber !9
  %97 = fpext half %96 to float
  %98 = fmul float %97, 0x3FD0527DC0000000
  %99 = or disjoint i32 %9, 15
  %100 = sext i32 %99 to i64
  %101 = getelementptr inbounds half, ptr addrspace(1) %0, i64 %100
  %102 = load half, ptr addrspace(1) %101, align 2, !tbaa !7, !amdgpu.noclobber !9
  %103 = fpext half %102 to float
  %104 = fmul float %103, 0x3FD0527DC0000000
  %105 = or disjoint i32 %9, 16
  %106 = sext i32 %105 to i64
  %107 = getelementptr inbounds half, ptr addrspace(1) %0, i64 %106
  %108 = load half, ptr addrspace(1) %107, align 2, !tbaa !7, !amdgpu.noclobber !9
  %109 = fpext half %108 to float
  %110 = fmul float %109, 0x3FD0527DC0000000
  %111 = or disjoint i32 %9, 17
  %112 = sext i32 %111 to i64
  %113 = getelementptr inbounds half, ptr addrspace(1) %0, i64 %112
  %114 = load half, ptr addrspace(1) %113, align 2, !tbaa !7, !amdgpu.noclobber !9
  %115 = fpext half %114 to float
  %116 = fmul float %115, 0x3FD0527DC0000000
  %117 = or disjoint i32 %9, 18
  %118 = sext i32 %117 to i64
  %119 = getelementptr inbounds half, ptr addrspace(1) %0, i64 %118
  %120 = load half, ptr addrspace(1) %119, align 2, !tbaa !7, !amdgpu.noclobber !9
  %121 = fpext half %120 to float
  %122 = fmul float %121, 0x3FD0527DC0000000
  %123 = or disjoint i32 %9, 19
  %124 = sext i32 %123 to i64
  %125 = getelementptr inbounds half, ptr addrspace(1) %0, i64 %124
  %126 = load half, ptr addrspace(1) %125, align 2, !tbaa !7, !amdgpu.noclobber !9
  %127 = fpext half %126 to float
  %128 = fmul float %127, 0x3FD0527DC0000000
  %129 = or disjoint i32 %9, 20
  %130 = sext i32 %129 to i64
  %131 = getelementptr inbounds half, ptr addrspace(1) %0, i64 %130
  %132 = load half, ptr addrspace(1) %131, align 2, !tbaa !7, !amdgpu.noclobber !9
  %133 = fpext half %132 to float
  %134 = fmul float %133, 0x3FD0527DC0000000
  %135 = or disjoint i32 %9, 21
  %136 = sext i32 %135 to i64
  %137 = getelementptr inbounds half, ptr addrspace(1) %0, i64 %136
  %138 = load half, ptr addrspace(1) %137, align 2, !tbaa !7, !amdgpu.noclobber !9
  %139 = fpext half %138 to float
  %140 = fmul float %139, 0x3FD0527DC0000000
  %141 = or disjoint i32 %9, 22
  %142 = sext i32 %141 to i64
  %143 = getelementptr inbounds half, ptr addrspace(1) %0, i64 %142
  %144 = load half, ptr addrspace(1) %143, align 2, !tbaa !7, !amdgpu.noclobber !9
  %145 = fpext half %144 to float
  %146 = fmul float %145, 0x3FD0527DC0000000
  %147 = or disjoint i32 %9, 23
  %148 = sext i32 %147 to i64
  %149 = getelementptr inbounds half, ptr addrspace(1) %0, i64 %148
  %150 = load half, ptr addrspace(1) %149, align 2, !tbaa !7, !amdgpu.noclobber !9
  %151 = fpext half %150 to float
  %152 = fmul float %151, 0x3FD0527DC0000000
  %153 = or disjoint i32 %9, 24
  %154 = sext i32 %153 to i64
  %155 = getelementptr inbounds half, ptr addrspace(1) %0, i64 %154
  %156 = load half, ptr addrspace(1) %155, align 2, !tbaa !7, !amdgpu.noclobber !9
  %157 = fpext half %156 to float
  %158 = fmul float %157, 0x3FD0527DC0000000
  %159 = or disjoint i32 %9, 25
  %160 = sext i32 %159 to i64
  %161 = getelementptr inbounds half, ptr addrspace(1) %0, i64 %160
  %162 = load half, ptr addrspace(1) %161, align 2, !tbaa !7, !amdgpu.noclobber !9
  %163 = fpext half %162 to float
  %164 = fmul float %163, 0x3FD0527DC0000000
  %165 = or disjoint i32 %9, 26
  %166 = sext i32 %165 to i64
  %167 = getelementptr inbounds half, ptr addrspace(1) %0, i64 %166
  %168 = load half, ptr addrspace(1) %167, align 2, !tbaa !7, !amdgpu.noclobber !9
  %169 = fpext half %168 to float
  %170 = fmul float %169, 0x3FD0527DC0000000
  %171 = or disjoint i32 %9, 27
  %172 = sext i32 %171 to i64
  %173 = getelementptr inbounds half, ptr addrspace(1) %0, i64 %172
  %174 = load half, ptr addrspace(1) %173, align 2, !tbaa !7, !amdgpu.noclobber !9
  %175 = fpext half %174 to float
  %176 = fmul float %175, 0x3FD0527DC0000000
  %177 = or disjoint i32 %9, 28
  %178 = sext i32 %177 to i64
  %179 = getelementptr inbounds half, ptr addrspace(1) %0, i64 %178
  %180 = load half, ptr addrspace(1) %179, align 2, !tbaa !7, !amdgpu.noclobber !9
  %181 = fpext half %180 to float
  %182 = fmul float %181, 0x3FD0527DC0000000
  %183 = or disjoint i32 %9, 29
  %184 = sext i32 %183 to i64
  %185 = getelementptr inbounds half, ptr addrspace(1) %0, i64 %184
  %186 = load half, ptr addrspace(1) %185, align 2, !tbaa !7, !amdgpu.noclobber !9
  %187 = fpext half %186 to float
  %188 = fmul float %187, 0x3FD0527DC0000000
  %189 = or disjoint i32 %9, 30
  %190 = sext i32 %189 to i64
  %191 = getelementptr inbounds half, ptr addrspace(1) %0, i64 %190
  %192 = load half, ptr addrspace(1) %191, align 2, !tbaa !7, !amdgpu.noclobber !9
  %193 = fpext half %192 to float
  %194 = fmul float %193, 0x3FD0527DC0000000
  %195 = or disjoint i32 %9, 31
  %196 = sext i32 %195 to i64
  %197 = getelementptr inbounds half, ptr addrspace(1) %0, i64 %196
  %198 = load half, ptr addrspace(1) %197, align 2, !tbaa !7, !amdgpu.noclobber !9
  %199 = fpext half %198 to float
  %200 = fmul float %199, 0x3FD0527DC0000000
  %201 = add i32 %7, 64
  %202 = icmp sgt i32 %201, 0
  br i1 %202, label %203, label %235

203:                                              ; preds = %4
  %204 = icmp samesign ult i32 %5, 512
  %205 = getelementptr inbounds nuw float, ptr addrspace(3) @attention.key_tile, i32 %5
  %206 = getelementptr inbounds nuw float, ptr addrspace(3) @attention.value_tile, i32 %5
  %207 = icmp samesign ult i32 %5, 448
  %208 = add nuw nsw i32 %5, 64
  %209 = getelementptr inbounds nuw float, ptr addrspace(3) @attention.key_tile, i32 %208
  %210 = getelementptr inbounds nuw float, ptr addrspace(3) @attention.value_tile, i32 %208
  %211 = icmp samesign ult i32 %5, 384
  %212 = add nuw nsw i32 %5, 128
  %213 = getelementptr inbounds nuw float, ptr addrspace(3) @attention.key_tile, i32 %212
  %214 = getelementptr inbounds nuw float, ptr addrspace(3) @attention.value_tile, i32 %212
  %215 = icmp samesign ult i32 %5, 320
  %216 = add nuw nsw i32 %5, 192
  %217 = getelementptr inbounds nuw float, ptr addrspace(3) @attention.key_tile, i32 %216
  %218 = getelementptr inbounds nuw float, ptr addrspace(3) @attention.value_tile, i32 %216
  %219 = icmp samesign ult i32 %5, 256
  %220 = or disjoint i32 %5, 256
  %221 = getelementptr inbounds nuw float, ptr addrspace(3) @attention.key_tile, i32 %220
  %222 = getelementptr inbounds nuw float, ptr addrspace(3) @attention.value_tile, i32 %220
  %223 = icmp samesign ult i32 %220, 448
  %224 = add nuw nsw i32 %5, 320
  %225 = getelementptr inbounds nuw float, ptr addrspace(3) @attention.key_tile, i32 %224
  %226 = getelementptr inbounds nuw float, ptr addrspace(3) @attention.value_tile, i32 %224
  %227 = icmp samesign ult i32 %5, 128
  %228 = or disjoint i32 %5, 384
  %229 = getelementptr inbounds nuw float, ptr addrspace(3) @attention.key_tile, i32 %228
  %230 = getelementptr inbounds nuw float, ptr addrspace(3) @attention.value_tile, i32 %228
  %231 = icmp samesign ult i32 %228, 448
  %232 = add nuw nsw i32 %5, 448
  %233 = getelementptr inbounds nuw float, ptr addrspace(3) @attention.key_tile, i32 %232
  %234 = getelementptr inbounds nuw float, ptr addrspace(3) @attention.value_tile, i32 %232
  br label %335

235:                                              ; preds = %720, %4
  %236 = phi <32 x float> [ zeroinitializer, %4 ], [ %721, %720 ]
  %237 = phi float [ 0.000000e+00, %4 ], [ %722, %720 ]
  %238 = fdiv float 1.000000e+00, %237
  %239 = extractelement <32 x float> %236, i64 0
  %240 = fmul float %238, %239
  %241 = getelementptr inbounds float, ptr addrspace(1) %3, i64 %10
  store float %240, ptr addrspace(1) %241, align 4, !tbaa !10
  %242 = extractelement <32 x float> %236, i64 1
  %243 = fmul float %238, %242
  %244 = getelementptr inbounds float, ptr addrspace(1) %3, i64 %16
  store float %243, ptr addrspace(1) %244, align 4, !tbaa !10
  %245 = extractelement <32 x float> %236, i64 2
  %246 = fmul float %238, %245
  %247 = getelementptr inbounds float, ptr addrspace(1) %3, i64 %22
  store float %246, ptr addrspace(1) %247, align 4, !tbaa !10
  %248 = extractelement <32 x float> %236, i64 3
  %249 = fmul float %238, %248
  %250 = getelementptr inbounds float, ptr addrspace(1) %3, i64 %28
  store float %249, ptr addrspace(1) %250, align 4, !tbaa !10
  %251 = extractelement <32 x float> %236, i64 4
  %252 = fmul float %238, %251
  %253 = getelementptr inbounds float, ptr addrspace(1) %3, i64 %34
  store float %252, ptr addrspace(1) %253, align 4, !tbaa !10
  %254 = extractelement <32 x float> %236, i64 5
  %255 = fmul float %238, %254
  %256 = getelementptr inbounds float, ptr addrspace(1) %3, i64 %40
  store float %255, ptr addrspace(1) %256, align 4, !tbaa !10
  %257 = extractelement <32 x float> %236, i64 6
  %258 = fmul float %238, %257
  %259 = getelementptr inbounds float, ptr addrspace(1) %3, i64 %46
  store float %258, ptr addrspace(1) %259, align 4, !tbaa !10
  %260 = extractelement <32 x float> %236, i64 7
  %261 = fmul float %238, %260
  %262 = getelementptr inbounds float, ptr addrspace(1) %3, i64 %52
  store float %261, ptr addrspace(1) %262, align 4, !tbaa !10
  %263 = extractelement <32 x float> %236, i64 8
  %264 = fmul float %238, %263
  %265 = getelementptr inbounds float, ptr addrspace(1) %3, i64 %58
  store float %264, ptr addrspace(1) %265, align 4, !tbaa !10
  %266 = extractelement <32 x float> %236, i64 9
  %267 = fmul float %238, %266
  %268 = getelementptr inbounds float, ptr addrspace(1) %3, i64 %64
  store float %267, ptr addrspace(1) %268, align 4, !tbaa !10
  %269 = extractelement <32 x float> %236, i64 10
  %270 = fmul float %238, %269
  %271 = getelementptr inbounds float, ptr addrspace(1) %3, i64 %70
  store float %270, ptr addrspace(1) %271, align 4, !tbaa !10
  %272 = extractelement <32 x float> %236, i64 11
  %273 = fmul float %238, %272
  %274 = getelementptr inbounds float, ptr addrspace(1) %3, i64 %76
  store float %273, ptr addrspace(1) %274, align 4, !tbaa !10
  %275 = extractelement <32 x float> %236, i64 12
  %276 = fmul float %238, %275
  %277 = getelementptr inbounds float, ptr addrspace(1) %3, i64 %82
  store float %276, ptr addrspace(1) %277, align 4, !tbaa !10
  %278 = extractelement <32 x float> %236, i64 13
  %279 = fmul float %238, %278
  %280 = getelementptr inbounds float, ptr addrspace(1) %3, i64 %88
  store float %279, ptr addrspace(1) %280, align 4, !tbaa !10
  %281 = extractelement <32 x float> %236, i64 14
  %282 = fmul float %238, %281
  %283 = getelementptr inbounds float, ptr addrspace(1) %3, i64 %94
  store float %282, ptr addrspace(1) %283, align 4, !tbaa !10
  %284 = extractelement <32 x float> %236, i64 15
  %285 = fmul float %238, %284
  %286 = getelementptr inbounds float, ptr addrspace(1) %3, i64 %100
  store float %285, ptr addrspace(1) %286, align 4, !tbaa !10
  %287 = extractelement <32 x float> %236, i64 16
  %288 = fmul float %238, %287
  %289 = getelementptr inbounds float, ptr addrspace(1) %3, i64 %106
  store float %288, ptr addrspace(1) %289, align 4, !tbaa !10
  %290 = extractelement <32 x float> %236, i64 17
  %291 = fmul float %238, %290
  %292 = getelementptr inbounds float, ptr addrspace(1) %3, i64 %112
  store float %291, ptr addrspace(1) %292, align 4, !tbaa !10
  %293 = extractelement <32 x float> %236, i64 18
  %294 = fmul float %238, %293
  %295 = getelementptr inbounds float, ptr addrspace(1) %3, i64 %118
  store float %294, ptr addrspace(1) %295, align 4, !tbaa !10
  %296 = extractelement <32 x float> %236, i64 19
  %297 = fmul float %238, %296
  %298 = getelementptr inbounds float, ptr addrspace(1) %3, i64 %124
  store float %297, ptr addrspace(1) %298, align 4, !tbaa !10
  %299 = extractelement <32 x float> %236, i64 20
  %300 = fmul float %238, %299
  %301 = getelementptr inbounds float, ptr addrspace(1) %3, i64 %130
  store float %300, ptr addrspace(1) %301, align 4, !tbaa !10
  %302 = extractelement <32 x float> %236, i64 21
  %303 = fmul float %238, %302
  %304 = getelementptr inbounds float, ptr addrspace(1) %3, i64 %136
  store float %303, ptr addrspace(1) %304, align 4, !tbaa !10
  %305 = extractelement <32 x float> %236, i64 22
  %306 = fmul float %238, %305
  %307 = getelementptr inbounds float, ptr addrspace(1) %3, i64 %142
  store float %306, ptr addrspace(1) %307, align 4, !tbaa !10
  %308 = extractelement <32 x float> %236, i64 23
  %309 = fmul float %238, %308
  %310 = getelementptr inbounds float, ptr addrspace(1) %3, i64 %148
  store float %309, ptr addrspace(1) %310, align 4, !tbaa !10
  %311 = extractelement <32 x float> %236, i64 24
  %312 = fmul float %238, %311
  %313 = getelementptr inbounds float, ptr addrspace(1) %3, i64 %154
  store float %312, ptr addrspace(1) %313, align 4, !tbaa !10
  %314 = extractelement <32 x float> %236, i64 25
  %315 = fmul float %238, %314
  %316 = getelementptr inbounds float, ptr addrspace(1) %3, i64 %160
  store float %315, ptr addrspace(1) %316, align 4, !tbaa !10
  %317 = extractelement <32 x float> %236, i64 26
  %318 = fmul float %238, %317
  %319 = getelementptr inbounds float, ptr addrspace(1) %3, i64 %166
  store float %318, ptr addrspace(1) %319, align 4, !tbaa !10
  %320 = extractelement <32 x float> %236, i64 27
  %321 = fmul float %238, %320
  %322 = getelementptr inbounds float, ptr addrspace(1) %3, i64 %172
  store float %321, ptr addrspace(1) %322, align 4, !tbaa !10
  %323 = extractelement <32 x float> %236, i64 28
  %324 = fmul float %238, %323
  %325 = getelementptr inbounds float, ptr addrspace(1) %3, i64 %178
  store float %324, ptr addrspace(1) %325, align 4, !tbaa !10
  %326 = extractelement <32 x float> %236, i64 29
  %327 = fmul float %238, %326
  %328 = getelementptr inbounds float, ptr addrspace(1) %3, i64 %184
  store float %327, ptr addrspace(1) %328, align 4, !tbaa !10
  %329 = extractelement <32 x float> %236, i64 30
  %330 = fmul float %238, %329
  %331 = getelementptr inbounds float, ptr addrspace(1) %3, i64 %190
  store float %330, ptr addrspace(1) %331, align 4, !tbaa !10
  %332 = extractelement <32 x float> %236, i64 31
  %333 = fmul float %238, %332
  %334 = getelementptr inbounds float, ptr addrspace(1) %3, i64 %196
  store float %333, ptr addrspace(1) %334, align 4, !tbaa !10
  ret void

335:                                              ; preds = %203, %720
  %336 = phi float [ 0xFFF0000000000000, %203 ], [ %723, %720 ]
  %337 = phi float [ 0.000000e+00, %203 ], [ %722, %720 ]
  %338 = phi i32 [ 0, %203 ], [ %724, %720 ]
  %339 = phi <32 x float> [ zeroinitializer, %203 ], [ %721, %720 ]
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  br i1 %204, label %340, label %350

340:                                              ; preds = %335
  %341 = shl nsw i32 %338, 5
  %342 = or disjoint i32 %5, %341
  %343 = zext nneg i32 %342 to i64
  %344 = getelementptr inbounds nuw half, ptr addrspace(1) %1, i64 %343
  %345 = load half, ptr addrspace(1) %344, align 2, !tbaa !7, !amdgpu.noclobber !9
  %346 = fpext half %345 to float
  store float %346, ptr addrspace(3) %205, align 4, !tbaa !10
  %347 = getelementptr inbounds nuw half, ptr addrspace(1) %2, i64 %343
  %348 = load half, ptr addrspace(1) %347, align 2, !tbaa !7, !amdgpu.noclobber !9
  %349 = fpext half %348 to float
  store float %349, ptr addrspace(3) %206, align 4, !tbaa !10
  br i1 %207, label %352, label %350, !llvm.loop !12

350:                                              ; preds = %340, %352, %361, %370, %379, %388, %397, %406, %335
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %351 = icmp sgt i32 %338, %8
  br i1 %351, label %720, label %415

352:                                              ; preds = %340
  %353 = add nuw nsw i32 %208, %341
  %354 = zext nneg i32 %353 to i64
  %355 = getelementptr inbounds nuw half, ptr addrspace(1) %1, i64 %354
  %356 = load half, ptr addrspace(1) %355, align 2, !tbaa !7, !amdgpu.noclobber !9
  %357 = fpext half %356 to float
  store float %357, ptr addrspace(3) %209, align 4, !tbaa !10
  %358 = getelementptr inbounds nuw half, ptr addrspace(1) %2, i64 %354
  %359 = load half, ptr addrspace(1) %358, align 2, !tbaa !7, !amdgpu.noclobber !9
  %360 = fpext half %359 to float
  store float %360, ptr addrspace(3) %210, align 4, !tbaa !10
  br i1 %211, label %361, label %350, !llvm.loop !12

361:                                              ; preds = %352
  %362 = add nuw nsw i32 %212, %341
  %363 = zext nneg i32 %362 to i64
  %364 = getelementptr inbounds nuw half, ptr addrspace(1) %1, i64 %363
  %365 = load half, ptr addrspace(1) %364, align 2, !tbaa !7, !amdgpu.noclobber !9
  %366 = fpext half %365 to float
  store float %366, ptr addrspace(3) %213, align 4, !tbaa !10
  %367 = getelementptr inbounds nuw half, ptr addrspace(1) %2, i64 %363
  %368 = load half, ptr addrspace(1) %367, align 2, !tbaa !7, !amdgpu.noclobber !9
  %369 = fpext half %368 to float
  store float %369, ptr addrspace(3) %214, align 4, !tbaa !10
  br i1 %215, label %370, label %350, !llvm.loop !12

370:                                              ; preds = %361
  %371 = add nuw nsw i32 %216, %341
  %372 = zext nneg i32 %371 to i64
  %373 = getelementptr inbounds nuw half, ptr addrspace(1) %1, i64 %372
  %374 = load half, ptr addrspace(1) %373, align 2, !tbaa !7, !amdgpu.noclobber !9
  %375 = fpext half %374 to float
  store float %375, ptr addrspace(3) %217, align 4, !tbaa !10
  %376 = getelementptr inbounds nuw half, ptr addrspace(1) %2, i64 %372
  %377 = load half, ptr addrspace(1) %376, align 2, !tbaa !7, !amdgpu.noclobber !9
  %378 = fpext half %377 to float
  store float %378, ptr addrspace(3) %218, align 4, !tbaa !10
  br i1 %219, label %379, label %350, !llvm.loop !12

379:                                              ; preds = %370
  %380 = or disjoint i32 %220, %341
  %381 = zext nneg i32 %380 to i64
  %382 = getelementptr inbounds nuw half, ptr addrspace(1) %1, i64 %381
  %383 = load half, ptr addrspace(1) %382, align 2, !tbaa !7, !amdgpu.noclobber !9
  %384 = fpext half %383 to float
  store float %384, ptr addrspace(3) %221, align 4, !tbaa !10
  %385 = getelementptr inbounds nuw half, ptr addrspace(1) %2, i64 %381
  %386 = load half, ptr addrspace(1) %385, align 2, !tbaa !7, !amdgpu.noclobber !9
  %387 = fpext half %386 to float
  store float %387, ptr addrspace(3) %222, align 4, !tbaa !10
  br i1 %223, label %388, label %350, !llvm.loop !12

388:                                              ; preds = %379
  %389 = add nuw nsw i32 %224, %341
  %390 = zext nneg i32 %389 to i64
  %391 = getelementptr inbounds nuw half, ptr addrspace(1) %1, i64 %390
  %392 = load half, ptr addrspace(1) %391, align 2, !tbaa !7, !amdgpu.noclobber !9
  %393 = fpext half %392 to float
  store float %393, ptr addrspace(3) %225, align 4, !tbaa !10
  %394 = getelementptr inbounds nuw half, ptr addrspace(1) %2, i64 %390
  %395 = load half, ptr addrspace(1) %394, align 2, !tbaa !7, !amdgpu.noclobber !9
  %396 = fpext half %395 to float
  store float %396, ptr addrspace(3) %226, align 4, !tbaa !10
  br i1 %227, label %397, label %350, !llvm.loop !12

397:                                              ; preds = %388
  %398 = or disjoint i32 %228, %341
  %399 = zext nneg i32 %398 to i64
  %400 = getelementptr inbounds nuw half, ptr addrspace(1) %1, i64 %399
  %401 = load half, ptr addrspace(1) %400, align 2, !tbaa !7, !amdgpu.noclobber !9
  %402 = fpext half %401 to float
  store float %402, ptr addrspace(3) %229, align 4, !tbaa !10
  %403 = getelementptr inbounds nuw half, ptr addrspace(1) %2, i64 %399
  %404 = load half, ptr addrspace(1) %403, align 2, !tbaa !7, !amdgpu.noclobber !9
  %405 = fpext half %404 to float
  store float %405, ptr addrspace(3) %230, align 4, !tbaa !10
  br i1 %231, label %406, label %350, !llvm.loop !12

406:                                              ; preds = %397
  %407 = add nuw nsw i32 %232, %341
  %408 = zext nneg i32 %407 to i64
  %409 = getelementptr inbounds nuw half, ptr addrspace(1) %1, i64 %408
  %410 = load half, ptr addrspace(1) %409, align 2, !tbaa !7, !amdgpu.noclobber !9
  %411 = fpext half %410 to float
  store float %411, ptr addrspace(3) %233, align 4, !tbaa !10
  %412 = getelementptr inbounds nuw half, ptr addrspace(1) %2, i64 %408
  %413 = load half, ptr addrspace(1) %412, align 2, !tbaa !7, !amdgpu.noclobber !9
  %414 = fpext half %413 to float
  store float %414, ptr addrspace(3) %234, align 4, !tbaa !10
  br label %350

415:                                              ; preds = %350, %415
  %416 = phi float [ %517, %415 ], [ %336, %350 ]
  %417 = phi float [ %714, %415 ], [ %337, %350 ]
  %418 = phi i32 [ %715, %415 ], [ 0, %350 ]
  %419 = phi <32 x float> [ %713, %415 ], [ %339, %350 ]
  %420 = shl nuw nsw i32 %418, 7
  %421 = getelementptr inbounds nuw i8, ptr addrspace(3) @attention.key_tile, i32 %420
  %422 = load float, ptr addrspace(3) %421, align 4, !tbaa !10
  %423 = tail call float @llvm.fmuladd.f32(float %14, float %422, float 0.000000e+00)
  %424 = getelementptr inbounds nuw i8, ptr addrspace(3) %421, i32 4
  %425 = load float, ptr addrspace(3) %424, align 4, !tbaa !10
  %426 = tail call float @llvm.fmuladd.f32(float %20, float %425, float %423)
  %427 = getelementptr inbounds nuw i8, ptr addrspace(3) %421, i32 8
  %428 = load float, ptr addrspace(3) %427, align 4, !tbaa !10
  %429 = tail call float @llvm.fmuladd.f32(float %26, float %428, float %426)
  %430 = getelementptr inbounds nuw i8, ptr addrspace(3) %421, i32 12
  %431 = load float, ptr addrspace(3) %430, align 4, !tbaa !10
  %432 = tail call float @llvm.fmuladd.f32(float %32, float %431, float %429)
  %433 = getelementptr inbounds nuw i8, ptr addrspace(3) %421, i32 16
  %434 = load float, ptr addrspace(3) %433, align 4, !tbaa !10
  %435 = tail call float @llvm.fmuladd.f32(float %38, float %434, float %432)
  %436 = getelementptr inbounds nuw i8, ptr addrspace(3) %421, i32 20
  %437 = load float, ptr addrspace(3) %436, align 4, !tbaa !10
  %438 = tail call float @llvm.fmuladd.f32(float %44, float %437, float %435)
  %439 = getelementptr inbounds nuw i8, ptr addrspace(3) %421, i32 24
  %440 = load float, ptr addrspace(3) %439, align 4, !tbaa !10
  %441 = tail call float @llvm.fmuladd.f32(float %50, float %440, float %438)
  %442 = getelementptr inbounds nuw i8, ptr addrspace(3) %421, i32 28
  %443 = load float, ptr addrspace(3) %442, align 4, !tbaa !10
  %444 = tail call float @llvm.fmuladd.f32(float %56, float %443, float %441)
  %445 = getelementptr inbounds nuw i8, ptr addrspace(3) %421, i32 32
  %446 = load float, ptr addrspace(3) %445, align 4, !tbaa !10
  %447 = tail call float @llvm.fmuladd.f32(float %62, float %446, float %444)
  %448 = getelementptr inbounds nuw i8, ptr addrspace(3) %421, i32 36
  %449 = load float, ptr addrspace(3) %448, align 4, !tbaa !10
  %450 = tail call float @llvm.fmuladd.f32(float %68, float %449, float %447)
  %451 = getelementptr inbounds nuw i8, ptr addrspace(3) %421, i32 40
  %452 = load float, ptr addrspace(3) %451, align 4, !tbaa !10
  %453 = tail call float @llvm.fmuladd.f32(float %74, float %452, float %450)
  %454 = getelementptr inbounds nuw i8, ptr addrspace(3) %421, i32 44
  %455 = load float, ptr addrspace(3) %454, align 4, !tbaa !10
  %456 = tail call float @llvm.fmuladd.f32(float %80, float %455, float %453)
  %457 = getelementptr inbounds nuw i8, ptr addrspace(3) %421, i32 48
  %458 = load float, ptr addrspace(3) %457, align 4, !tbaa !10
  %459 = tail call float @llvm.fmuladd.f32(float %86, float %458, float %456)
  %460 = getelementptr inbounds nuw i8, ptr addrspace(3) %421, i32 52
  %461 = load float, ptr addrspace(3) %460, align 4, !tbaa !10
  %462 = tail call float @llvm.fmuladd.f32(float %92, float %461, float %459)
  %463 = getelementptr inbounds nuw i8, ptr addrspace(3) %421, i32 56
  %464 = load float, ptr addrspace(3) %463, align 4, !tbaa !10
  %465 = tail call float @llvm.fmuladd.f32(float %98, float %464, float %462)
  %466 = getelementptr inbounds nuw i8, ptr addrspace(3) %421, i32 60
  %467 = load float, ptr addrspace(3) %466, align 4, !tbaa !10
  %468 = tail call float @llvm.fmuladd.f32(float %104, float %467, float %465)
  %469 = getelementptr inbounds nuw i8, ptr addrspace(3) %421, i32 64
  %470 = load float, ptr addrspace(3) %469, align 4, !tbaa !10
  %471 = tail call float @llvm.fmuladd.f32(float %110, float %470, float %468)
  %472 = getelementptr inbounds nuw i8, ptr addrspace(3) %421, i32 68
  %473 = load float, ptr addrspace(3) %472, align 4, !tbaa !10
  %474 = tail call float @llvm.fmuladd.f32(float %116, float %473, float %471)
  %475 = getelementptr inbounds nuw i8, ptr addrspace(3) %421, i32 72
  %476 = load float, ptr addrspace(3) %475, align 4, !tbaa !10
  %477 = tail call float @llvm.fmuladd.f32(float %122, float %476, float %474)
  %478 = getelementptr inbounds nuw i8, ptr addrspace(3) %421, i32 76
  %479 = load float, ptr addrspace(3) %478, align 4, !tbaa !10
  %480 = tail call float @llvm.fmuladd.f32(float %128, float %479, float %477)
  %481 = getelementptr inbounds nuw i8, ptr addrspace(3) %421, i32 80
  %482 = load float, ptr addrspace(3) %481, align 4, !tbaa !10
  %483 = tail call float @llvm.fmuladd.f32(float %134, float %482, float %480)
  %484 = getelementptr inbounds nuw i8, ptr addrspace(3) %421, i32 84
  %485 = load float, ptr addrspace(3) %484, align 4, !tbaa !10
  %486 = tail call float @llvm.fmuladd.f32(float %140, float %485, float %483)
  %487 = getelementptr inbounds nuw i8, ptr addrspace(3) %421, i32 88
  %488 = load float, ptr addrspace(3) %487, align 4, !tbaa !10
  %489 = tail call float @llvm.fmuladd.f32(float %146, float %488, float %486)
  %490 = getelementptr inbounds nuw i8, ptr addrspace(3) %421, i32 92
  %491 = load float, ptr addrspace(3) %490, align 4, !tbaa !10
  %492 = tail call float @llvm.fmuladd.f32(float %152, float %491, float %489)
  %493 = getelementptr inbounds nuw i8, ptr addrspace(3) %421, i32 96
  %494 = load float, ptr addrspace(3) %493, align 4, !tbaa !10
  %495 = tail call float @llvm.fmuladd.f32(float %158, float %494, float %492)
  %496 = getelementptr inbounds nuw i8, ptr addrspace(3) %421, i32 100
  %497 = load float, ptr addrspace(3) %496, align 4, !tbaa !10
  %498 = tail call float @llvm.fmuladd.f32(float %164, float %497, float %495)
  %499 = getelementptr inbounds nuw i8, ptr addrspace(3) %421, i32 104
  %500 = load float, ptr addrspace(3) %499, align 4, !tbaa !10
  %501 = tail call float @llvm.fmuladd.f32(float %170, float %500, float %498)
  %502 = getelementptr inbounds nuw i8, ptr addrspace(3) %421, i32 108
  %503 = load float, ptr addrspace(3) %502, align 4, !tbaa !10
  %504 = tail call float @llvm.fmuladd.f32(float %176, float %503, float %501)
  %505 = getelementptr inbounds nuw i8, ptr addrspace(3) %421, i32 112
  %506 = load float, ptr addrspace(3) %505, align 4, !tbaa !10
  %507 = tail call float @llvm.fmuladd.f32(float %182, float %506, float %504)
  %508 = getelementptr inbounds nuw i8, ptr addrspace(3) %421, i32 116
  %509 = load float, ptr addrspace(3) %508, align 4, !tbaa !10
  %510 = tail call float @llvm.fmuladd.f32(float %188, float %509, float %507)
  %511 = getelementptr inbounds nuw i8, ptr addrspace(3) %421, i32 120
  %512 = load float, ptr addrspace(3) %511, align 4, !tbaa !10
  %513 = tail call float @llvm.fmuladd.f32(float %194, float %512, float %510)
  %514 = getelementptr inbounds nuw i8, ptr addrspace(3) %421, i32 124
  %515 = load float, ptr addrspace(3) %514, align 4, !tbaa !10
  %516 = tail call float @llvm.fmuladd.f32(float %200, float %515, float %513)
  %517 = tail call float @llvm.maxnum.f32(float %416, float %516)
  %518 = fsub float %416, %517
  %519 = tail call float @llvm.exp2.f32(float %518)
  %520 = fsub float %516, %517
  %521 = tail call float @llvm.exp2.f32(float %520)
  %522 = getelementptr inbounds nuw i8, ptr addrspace(3) @attention.value_tile, i32 %420
  %523 = extractelement <32 x float> %419, i64 0
  %524 = load float, ptr addrspace(3) %522, align 4, !tbaa !10
  %525 = fmul float %521, %524
  %526 = tail call float @llvm.fmuladd.f32(float %523, float %519, float %525)
  %527 = insertelement <32 x float> %419, float %526, i64 0
  %528 = extractelement <32 x float> %419, i64 1
  %529 = getelementptr inbounds nuw i8, ptr addrspace(3) %522, i32 4
  %530 = load float, ptr addrspace(3) %529, align 4, !tbaa !10
  %531 = fmul float %521, %530
  %532 = tail call float @llvm.fmuladd.f32(float %528, float %519, float %531)
  %533 = insertelement <32 x float> %527, float %532, i64 1
  %534 = extractelement <32 x float> %419, i64 2
  %535 = getelementptr inbounds nuw i8, ptr addrspace(3) %522, i32 8
  %536 = load float, ptr addrspace(3) %535, align 4, !tbaa !10
  %537 = fmul float %521, %536
  %538 = tail call float @llvm.fmuladd.f32(float %534, float %519, float %537)
  %539 = insertelement <32 x float> %533, float %538, i64 2
  %540 = extractelement <32 x float> %419, i64 3
  %541 = getelementptr inbounds nuw i8, ptr addrspace(3) %522, i32 12
  %542 = load float, ptr addrspace(3) %541, align 4, !tbaa !10
  %543 = fmul float %521, %542
  %544 = tail call float @llvm.fmuladd.f32(float %540, float %519, float %543)
  %545 = insertelement <32 x float> %539, float %544, i64 3
  %546 = extractelement <32 x float> %419, i64 4
  %547 = getelementptr inbounds nuw i8, ptr addrspace(3) %522, i32 16
  %548 = load float, ptr addrspace(3) %547, align 4, !tbaa !10
  %549 = fmul float %521, %548
  %550 = tail call float @llvm.fmuladd.f32(float %546, float %519, float %549)
  %551 = insertelement <32 x float> %545, float %550, i64 4
  %552 = extractelement <32 x float> %419, i64 5
  %553 = getelementptr inbounds nuw i8, ptr addrspace(3) %522, i32 20
  %554 = load float, ptr addrspace(3) %553, align 4, !tbaa !10
  %555 = fmul float %521, %554
  %556 = tail call float @llvm.fmuladd.f32(float %552, float %519, float %555)
  %557 = insertelement <32 x float> %551, float %556, i64 5
  %558 = extractelement <32 x float> %419, i64 6
  %559 = getelementptr inbounds nuw i8, ptr addrspace(3) %522, i32 24
  %560 = load float, ptr addrspace(3) %559, align 4, !tbaa !10
  %561 = fmul float %521, %560
  %562 = tail call float @llvm.fmuladd.f32(float %558, float %519, float %561)
  %563 = insertelement <32 x float> %557, float %562, i64 6
  %564 = extractelement <32 x float> %419, i64 7
  %565 = getelementptr inbounds nuw i8, ptr addrspace(3) %522, i32 28
  %566 = load float, ptr addrspace(3) %565, align 4, !tbaa !10
  %567 = fmul float %521, %566
  %568 = tail call float @llvm.fmuladd.f32(float %564, float %519, float %567)
  %569 = insertelement <32 x float> %563, float %568, i64 7
  %570 = extractelement <32 x float> %419, i64 8
  %571 = getelementptr inbounds nuw i8, ptr addrspace(3) %522, i32 32
  %572 = load float, ptr addrspace(3) %571, align 4, !tbaa !10
  %573 = fmul float %521, %572
  %574 = tail call float @llvm.fmuladd.f32(float %570, float %519, float %573)
  %575 = insertelement <32 x float> %569, float %574, i64 8
  %576 = extractelement <32 x float> %419, i64 9
  %577 = getelementptr inbounds nuw i8, ptr addrspace(3) %522, i32 36
  %578 = load float, ptr addrspace(3) %577, align 4, !tbaa !10
  %579 = fmul float %521, %578
  %580 = tail call float @llvm.fmuladd.f32(float %576, float %519, float %579)
  %581 = insertelement <32 x float> %575, float %580, i64 9
  %582 = extractelement <32 x float> %419, i64 10
  %583 = getelementptr inbounds nuw i8, ptr addrspace(3) %522, i32 40
  %584 = load float, ptr addrspace(3) %583, align 4, !tbaa !10
  %585 = fmul float %521, %584
  %586 = tail call float @llvm.fmuladd.f32(float %582, float %519, float %585)
  %587 = insertelement <32 x float> %581, float %586, i64 10
  %588 = extractelement <32 x float> %419, i64 11
  %589 = getelementptr inbounds nuw i8, ptr addrspace(3) %522, i32 44
  %590 = load float, ptr addrspace(3) %589, align 4, !tbaa !10
  %591 = fmul float %521, %590
  %592 = tail call float @llvm.fmuladd.f32(float %588, float %519, float %591)
  %593 = insertelement <32 x float> %587, float %592, i64 11
  %594 = extractelement <32 x float> %419, i64 12
  %595 = getelementptr inbounds nuw i8, ptr addrspace(3) %522, i32 48
  %596 = load float, ptr addrspace(3) %595, align 4, !tbaa !10
  %597 = fmul float %521, %596
  %598 = tail call float @llvm.fmuladd.f32(float %594, float %519, float %597)
  %599 = insertelement <32 x float> %593, float %598, i64 12
  %600 = extractelement <32 x float> %419, i64 13
  %601 = getelementptr inbounds nuw i8, ptr addrspace(3) %522, i32 52
  %602 = load float, ptr addrspace(3) %601, align 4, !tbaa !10
  %603 = fmul float %521, %602
  %604 = tail call float @llvm.fmuladd.f32(float %600, float %519, float %603)
  %605 = insertelement <32 x float> %599, float %604, i64 13
  %606 = extractelement <32 x float> %419, i64 14
  %607 = getelementptr inbounds nuw i8, ptr addrspace(3) %522, i32 56
  %608 = load float, ptr addrspace(3) %607, align 4, !tbaa !10
  %609 = fmul float %521, %608
  %610 = tail call float @llvm.fmuladd.f32(float %606, float %519, float %609)
  %611 = insertelement <32 x float> %605, float %610, i64 14
  %612 = extractelement <32 x float> %419, i64 15
  %613 = getelementptr inbounds nuw i8, ptr addrspace(3) %522, i32 60
  %614 = load float, ptr addrspace(3) %613, align 4, !tbaa !10
  %615 = fmul float %521, %614
  %616 = tail call float @llvm.fmuladd.f32(float %612, float %519, float %615)
  %617 = insertelement <32 x float> %611, float %616, i64 15
  %618 = extractelement <32 x float> %419, i64 16
  %619 = getelementptr inbounds nuw i8, ptr addrspace(3) %522, i32 64
  %620 = load float, ptr addrspace(3) %619, align 4, !tbaa !10
  %621 = fmul float %521, %620
  %622 = tail call float @llvm.fmuladd.f32(float %618, float %519, float %621)
  %623 = insertelement <32 x float> %617, float %622, i64 16
  %624 = extractelement <32 x float> %419, i64 17
  %625 = getelementptr inbounds nuw i8, ptr addrspace(3) %522, i32 68
  %626 = load float, ptr addrspace(3) %625, align 4, !tbaa !10
  %627 = fmul float %521, %626
  %628 = tail call float @llvm.fmuladd.f32(float %624, float %519, float %627)
  %629 = insertelement <32 x float> %623, float %628, i64 17
  %630 = extractelement <32 x float> %419, i64 18
  %631 = getelementptr inbounds nuw i8, ptr addrspace(3) %522, i32 72
  %632 = load float, ptr addrspace(3) %631, align 4, !tbaa !10
  %633 = fmul float %521, %632
  %634 = tail call float @llvm.fmuladd.f32(float %630, float %519, float %633)
  %635 = insertelement <32 x float> %629, float %634, i64 18
  %636 = extractelement <32 x float> %419, i64 19
  %637 = getelementptr inbounds nuw i8, ptr addrspace(3) %522, i32 76
  %638 = load float, ptr addrspace(3) %637, align 4, !tbaa !10
  %639 = fmul float %521, %638
  %640 = tail call float @llvm.fmuladd.f32(float %636, float %519, float %639)
  %641 = insertelement <32 x float> %635, float %640, i64 19
  %642 = extractelement <32 x float> %419, i64 20
  %643 = getelementptr inbounds nuw i8, ptr addrspace(3) %522, i32 80
  %644 = load float, ptr addrspace(3) %643, align 4, !tbaa !10
  %645 = fmul float %521, %644
  %646 = tail call float @llvm.fmuladd.f32(float %642, float %519, float %645)
  %647 = insertelement <32 x float> %641, float %646, i64 20
  %648 = extractelement <32 x float> %419, i64 21
  %649 = getelementptr inbounds nuw i8, ptr addrspace(3) %522, i32 84
  %650 = load float, ptr addrspace(3) %649, align 4, !tbaa !10
  %651 = fmul float %521, %650
  %652 = tail call float @llvm.fmuladd.f32(float %648, float %519, float %651)
  %653 = insertelement <32 x float> %647, float %652, i64 21
  %654 = extractelement <32 x float> %419, i64 22
  %655 = getelementptr inbounds nuw i8, ptr addrspace(3) %522, i32 88
  %656 = load float, ptr addrspace(3) %655, align 4, !tbaa !10
  %657 = fmul float %521, %656
  %658 = tail call float @llvm.fmuladd.f32(float %654, float %519, float %657)
  %659 = insertelement <32 x float> %653, float %658, i64 22
  %660 = extractelement <32 x float> %419, i64 23
  %661 = getelementptr inbounds nuw i8, ptr addrspace(3) %522, i32 92
  %662 = load float, ptr addrspace(3) %661, align 4, !tbaa !10
  %663 = fmul float %521, %662
  %664 = tail call float @llvm.fmuladd.f32(float %660, float %519, float %663)
  %665 = insertelement <32 x float> %659, float %664, i64 23
  %666 = extractelement <32 x float> %419, i64 24
  %667 = getelementptr inbounds nuw i8, ptr addrspace(3) %522, i32 96
  %668 = load float, ptr addrspace(3) %667, align 4, !tbaa !10
  %669 = fmul float %521, %668
  %670 = tail call float @llvm.fmuladd.f32(float %666, float %519, float %669)
  %671 = insertelement <32 x float> %665, float %670, i64 24
  %672 = extractelement <32 x float> %419, i64 25
  %673 = getelementptr inbounds nuw i8, ptr addrspace(3) %522, i32 100
  %674 = load float, ptr addrspace(3) %673, align 4, !tbaa !10
  %675 = fmul float %521, %674
  %676 = tail call float @llvm.fmuladd.f32(float %672, float %519, float %675)
  %677 = insertelement <32 x float> %671, float %676, i64 25
  %678 = extractelement <32 x float> %419, i64 26
  %679 = getelementptr inbounds nuw i8, ptr addrspace(3) %522, i32 104
  %680 = load float, ptr addrspace(3) %679, align 4, !tbaa !10
  %681 = fmul float %521, %680
  %682 = tail call float @llvm.fmuladd.f32(float %678, float %519, float %681)
  %683 = insertelement <32 x float> %677, float %682, i64 26
  %684 = extractelement <32 x float> %419, i64 27
  %685 = getelementptr inbounds nuw i8, ptr addrspace(3) %522, i32 108
  %686 = load float, ptr addrspace(3) %685, align 4, !tbaa !10
  %687 = fmul float %521, %686
  %688 = tail call float @llvm.fmuladd.f32(float %684, float %519, float %687)
  %689 = insertelement <32 x float> %683, float %688, i64 27
  %690 = extractelement <32 x float> %419, i64 28
  %691 = getelementptr inbounds nuw i8, ptr addrspace(3) %522, i32 112
  %692 = load float, ptr addrspace(3) %691, align 4, !tbaa !10
  %693 = fmul float %521, %692
  %694 = tail call float @llvm.fmuladd.f32(float %690, float %519, float %693)
  %695 = insertelement <32 x float> %689, float %694, i64 28
  %696 = extractelement <32 x float> %419, i64 29
  %697 = getelementptr inbounds nuw i8, ptr addrspace(3) %522, i32 116
  %698 = load float, ptr addrspace(3) %697, align 4, !tbaa !10
  %699 = fmul float %521, %698
  %700 = tail call float @llvm.fmuladd.f32(float %696, float %519, float %699)
  %701 = insertelement <32 x float> %695, float %700, i64 29
  %702 = extractelement <32 x float> %419, i64 30
  %703 = getelementptr inbounds nuw i8, ptr addrspace(3) %522, i32 120
  %704 = load float, ptr addrspace(3) %703, align 4, !tbaa !10
  %705 = fmul float %521, %704
  %706 = tail call float @llvm.fmuladd.f32(float %702, float %519, float %705)
  %707 = insertelement <32 x float> %701, float %706, i64 30
  %708 = extractelement <32 x float> %419, i64 31
  %709 = getelementptr inbounds nuw i8, ptr addrspace(3) %522, i32 124
  %710 = load float, ptr addrspace(3) %709, align 4, !tbaa !10
  %711 = fmul float %521, %710
  %712 = tail call float @llvm.fmuladd.f32(float %708, float %519, float %711)
  %713 = insertelement <32 x float> %707, float %712, i64 31
  %714 = tail call float @llvm.fmuladd.f32(float %417, float %519, float %521)
  %715 = add nuw nsw i32 %418, 1
  %716 = icmp samesign ugt i32 %418, 14
  %717 = or disjoint i32 %715, %338
  %718 = icmp sgt i32 %717, %8
  %719 = select i1 %716, i1 true, i1 %718
  br i1 %719, label %720, label %415, !llvm.loop !14

720:                                              ; preds = %415, %350
  %721 = phi <32 x float> [ %339, %350 ], [ %713, %415 ]
  %722 = phi float [ %337, %350 ], [ %714, %415 ]
  %723 = phi float [ %336, %350 ], [ %517, %415 ]
  %724 = add nuw nsw i32 %338, 16
  %725 = icmp slt i32 %724, %201
  br i1 %725, label %335, label %235, !llvm.loop !15
}

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.fmuladd.f32(float, float, float) #1

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.maxnum.f32(float, float) #1

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.exp2.f32(float) #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.x() #2

; Function Attrs: convergent mustprogress nocallback nofree nounwind willreturn
declare void @llvm.amdgcn.s.barrier() #3

attributes #0 = { convergent nofree norecurse nounwind "amdgpu-flat-work-group-size"="1,64" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "no-builtins" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="false" }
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
!8 = !{!"_Float16", !5, i64 0}
!9 = !{}
!10 = !{!11, !11, i64 0}
!11 = !{!"float", !5, i64 0}
!12 = distinct !{!12, !13}
!13 = !{!"llvm.loop.mustprogress"}
!14 = distinct !{!14, !13}
!15 = distinct !{!15, !13}
