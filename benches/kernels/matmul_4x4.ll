; ModuleID = 'matmul_4x4.c'
source_filename = "matmul_4x4.c"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

@multiply_in_patches.left_tile = internal unnamed_addr addrspace(3) global [8 x [64 x float]] undef, align 4
@multiply_in_patches.right_tile = internal unnamed_addr addrspace(3) global [8 x [64 x float]] undef, align 4

; Function Attrs: convergent nofree norecurse nounwind
define protected amdgpu_kernel void @matmul_4x4(i32 noundef %0, i32 noundef %1, ptr addrspace(1) noalias noundef readonly captures(none) %2, ptr addrspace(1) noalias noundef readonly captures(none) %3, ptr addrspace(1) noalias noundef writeonly captures(none) %4) local_unnamed_addr #0 {
  tail call void @llvm.experimental.noalias.scope.decl(metadata !7)
  tail call void @llvm.experimental.noalias.scope.decl(metadata !10)
  tail call void @llvm.experimental.noalias.scope.decl(metadata !12)
  %6 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %7 = tail call i32 @llvm.amdgcn.workitem.id.y()
  %8 = tail call i32 @llvm.amdgcn.workgroup.id.y()
  %9 = shl nsw i32 %8, 6
  %10 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %11 = shl nsw i32 %10, 6
  %12 = icmp sgt i32 %1, 0
  br i1 %12, label %13, label %332

13:                                               ; preds = %5
  %14 = shl nuw nsw i32 %7, 4
  %15 = add nuw nsw i32 %14, %6
  %16 = and i32 %6, 7
  %17 = getelementptr inbounds nuw [64 x float], ptr addrspace(3) @multiply_in_patches.left_tile, i32 %16
  %18 = and i32 %15, 63
  %19 = or disjoint i32 %18, %11
  %20 = getelementptr inbounds nuw float, ptr addrspace(3) @multiply_in_patches.right_tile, i32 %18
  %21 = getelementptr inbounds nuw i8, ptr addrspace(3) @multiply_in_patches.left_tile, i32 %14
  %22 = shl nuw nsw i32 %6, 4
  %23 = getelementptr inbounds nuw i8, ptr addrspace(3) @multiply_in_patches.right_tile, i32 %22
  %24 = lshr i32 %15, 3
  %25 = add nsw i32 %24, %9
  %26 = mul nsw i32 %25, %1
  %27 = getelementptr inbounds nuw float, ptr addrspace(3) %17, i32 %24
  %28 = lshr i32 %15, 6
  %29 = getelementptr inbounds nuw [64 x float], ptr addrspace(3) %20, i32 %28
  %30 = add nuw nsw i32 %15, 256
  %31 = lshr i32 %30, 3
  %32 = add nsw i32 %31, %9
  %33 = mul nsw i32 %32, %1
  %34 = getelementptr inbounds nuw float, ptr addrspace(3) %17, i32 %31
  %35 = lshr i32 %30, 6
  %36 = getelementptr inbounds nuw [64 x float], ptr addrspace(3) %20, i32 %35
  %37 = getelementptr inbounds nuw i8, ptr addrspace(3) %23, i32 4
  %38 = getelementptr inbounds nuw i8, ptr addrspace(3) %23, i32 8
  %39 = getelementptr inbounds nuw i8, ptr addrspace(3) %23, i32 12
  %40 = getelementptr inbounds nuw i8, ptr addrspace(3) %21, i32 4
  %41 = getelementptr inbounds nuw i8, ptr addrspace(3) %21, i32 8
  %42 = getelementptr inbounds nuw i8, ptr addrspace(3) %21, i32 12
  %43 = getelementptr inbounds nuw i8, ptr addrspace(3) %21, i32 256
  %44 = getelementptr inbounds nuw i8, ptr addrspace(3) %23, i32 256
  %45 = getelementptr inbounds nuw i8, ptr addrspace(3) %23, i32 260
  %46 = getelementptr inbounds nuw i8, ptr addrspace(3) %23, i32 264
  %47 = getelementptr inbounds nuw i8, ptr addrspace(3) %23, i32 268
  %48 = getelementptr inbounds nuw i8, ptr addrspace(3) %21, i32 260
  %49 = getelementptr inbounds nuw i8, ptr addrspace(3) %21, i32 264
  %50 = getelementptr inbounds nuw i8, ptr addrspace(3) %21, i32 268
  %51 = getelementptr inbounds nuw i8, ptr addrspace(3) %21, i32 512
  %52 = getelementptr inbounds nuw i8, ptr addrspace(3) %23, i32 512
  %53 = getelementptr inbounds nuw i8, ptr addrspace(3) %23, i32 516
  %54 = getelementptr inbounds nuw i8, ptr addrspace(3) %23, i32 520
  %55 = getelementptr inbounds nuw i8, ptr addrspace(3) %23, i32 524
  %56 = getelementptr inbounds nuw i8, ptr addrspace(3) %21, i32 516
  %57 = getelementptr inbounds nuw i8, ptr addrspace(3) %21, i32 520
  %58 = getelementptr inbounds nuw i8, ptr addrspace(3) %21, i32 524
  %59 = getelementptr inbounds nuw i8, ptr addrspace(3) %21, i32 768
  %60 = getelementptr inbounds nuw i8, ptr addrspace(3) %23, i32 768
  %61 = getelementptr inbounds nuw i8, ptr addrspace(3) %23, i32 772
  %62 = getelementptr inbounds nuw i8, ptr addrspace(3) %23, i32 776
  %63 = getelementptr inbounds nuw i8, ptr addrspace(3) %23, i32 780
  %64 = getelementptr inbounds nuw i8, ptr addrspace(3) %21, i32 772
  %65 = getelementptr inbounds nuw i8, ptr addrspace(3) %21, i32 776
  %66 = getelementptr inbounds nuw i8, ptr addrspace(3) %21, i32 780
  %67 = getelementptr inbounds nuw i8, ptr addrspace(3) %21, i32 1024
  %68 = getelementptr inbounds nuw i8, ptr addrspace(3) %23, i32 1024
  %69 = getelementptr inbounds nuw i8, ptr addrspace(3) %23, i32 1028
  %70 = getelementptr inbounds nuw i8, ptr addrspace(3) %23, i32 1032
  %71 = getelementptr inbounds nuw i8, ptr addrspace(3) %23, i32 1036
  %72 = getelementptr inbounds nuw i8, ptr addrspace(3) %21, i32 1028
  %73 = getelementptr inbounds nuw i8, ptr addrspace(3) %21, i32 1032
  %74 = getelementptr inbounds nuw i8, ptr addrspace(3) %21, i32 1036
  %75 = getelementptr inbounds nuw i8, ptr addrspace(3) %21, i32 1280
  %76 = getelementptr inbounds nuw i8, ptr addrspace(3) %23, i32 1280
  %77 = getelementptr inbounds nuw i8, ptr addrspace(3) %23, i32 1284
  %78 = getelementptr inbounds nuw i8, ptr addrspace(3) %23, i32 1288
  %79 = getelementptr inbounds nuw i8, ptr addrspace(3) %23, i32 1292
  %80 = getelementptr inbounds nuw i8, ptr addrspace(3) %21, i32 1284
  %81 = getelementptr inbounds nuw i8, ptr addrspace(3) %21, i32 1288
  %82 = getelementptr inbounds nuw i8, ptr addrspace(3) %21, i32 1292
  %83 = getelementptr inbounds nuw i8, ptr addrspace(3) %21, i32 1536
  %84 = getelementptr inbounds nuw i8, ptr addrspace(3) %23, i32 1536
  %85 = getelementptr inbounds nuw i8, ptr addrspace(3) %23, i32 1540
  %86 = getelementptr inbounds nuw i8, ptr addrspace(3) %23, i32 1544
  %87 = getelementptr inbounds nuw i8, ptr addrspace(3) %23, i32 1548
  %88 = getelementptr inbounds nuw i8, ptr addrspace(3) %21, i32 1540
  %89 = getelementptr inbounds nuw i8, ptr addrspace(3) %21, i32 1544
  %90 = getelementptr inbounds nuw i8, ptr addrspace(3) %21, i32 1548
  %91 = getelementptr inbounds nuw i8, ptr addrspace(3) %21, i32 1792
  %92 = getelementptr inbounds nuw i8, ptr addrspace(3) %23, i32 1792
  %93 = getelementptr inbounds nuw i8, ptr addrspace(3) %23, i32 1796
  %94 = getelementptr inbounds nuw i8, ptr addrspace(3) %23, i32 1800
  %95 = getelementptr inbounds nuw i8, ptr addrspace(3) %23, i32 1804
  %96 = getelementptr inbounds nuw i8, ptr addrspace(3) %21, i32 1796
  %97 = getelementptr inbounds nuw i8, ptr addrspace(3) %21, i32 1800
  %98 = getelementptr inbounds nuw i8, ptr addrspace(3) %21, i32 1804
  br label %99

99:                                               ; preds = %13, %99
  %100 = phi float [ 0.000000e+00, %13 ], [ %308, %99 ]
  %101 = phi float [ 0.000000e+00, %13 ], [ %310, %99 ]
  %102 = phi float [ 0.000000e+00, %13 ], [ %312, %99 ]
  %103 = phi float [ 0.000000e+00, %13 ], [ %314, %99 ]
  %104 = phi float [ 0.000000e+00, %13 ], [ %316, %99 ]
  %105 = phi float [ 0.000000e+00, %13 ], [ %317, %99 ]
  %106 = phi float [ 0.000000e+00, %13 ], [ %318, %99 ]
  %107 = phi float [ 0.000000e+00, %13 ], [ %319, %99 ]
  %108 = phi float [ 0.000000e+00, %13 ], [ %321, %99 ]
  %109 = phi float [ 0.000000e+00, %13 ], [ %322, %99 ]
  %110 = phi float [ 0.000000e+00, %13 ], [ %323, %99 ]
  %111 = phi float [ 0.000000e+00, %13 ], [ %324, %99 ]
  %112 = phi float [ 0.000000e+00, %13 ], [ %326, %99 ]
  %113 = phi float [ 0.000000e+00, %13 ], [ %327, %99 ]
  %114 = phi float [ 0.000000e+00, %13 ], [ %328, %99 ]
  %115 = phi float [ 0.000000e+00, %13 ], [ %329, %99 ]
  %116 = phi i32 [ 0, %13 ], [ %330, %99 ]
  %117 = or disjoint i32 %116, %16
  %118 = add i32 %117, %26
  %119 = sext i32 %118 to i64
  %120 = getelementptr inbounds float, ptr addrspace(1) %2, i64 %119
  %121 = load float, ptr addrspace(1) %120, align 4, !tbaa !14, !alias.scope !7, !noalias !16, !amdgpu.noclobber !17
  store float %121, ptr addrspace(3) %27, align 4, !tbaa !14, !noalias !18
  %122 = add nuw nsw i32 %28, %116
  %123 = mul nsw i32 %122, %0
  %124 = add i32 %19, %123
  %125 = sext i32 %124 to i64
  %126 = getelementptr inbounds float, ptr addrspace(1) %3, i64 %125
  %127 = load float, ptr addrspace(1) %126, align 4, !tbaa !14, !alias.scope !10, !noalias !19, !amdgpu.noclobber !17
  store float %127, ptr addrspace(3) %29, align 4, !tbaa !14, !noalias !18
  %128 = add i32 %117, %33
  %129 = sext i32 %128 to i64
  %130 = getelementptr inbounds float, ptr addrspace(1) %2, i64 %129
  %131 = load float, ptr addrspace(1) %130, align 4, !tbaa !14, !alias.scope !7, !noalias !16, !amdgpu.noclobber !17
  store float %131, ptr addrspace(3) %34, align 4, !tbaa !14, !noalias !18
  %132 = add nuw nsw i32 %35, %116
  %133 = mul nsw i32 %132, %0
  %134 = add i32 %19, %133
  %135 = sext i32 %134 to i64
  %136 = getelementptr inbounds float, ptr addrspace(1) %3, i64 %135
  %137 = load float, ptr addrspace(1) %136, align 4, !tbaa !14, !alias.scope !10, !noalias !19, !amdgpu.noclobber !17
  store float %137, ptr addrspace(3) %36, align 4, !tbaa !14, !noalias !18
  fence syncscope("workgroup") release, !noalias !18
  tail call void @llvm.amdgcn.s.barrier(), !noalias !18
  fence syncscope("workgroup") acquire, !noalias !18
  %138 = load float, ptr addrspace(3) %21, align 4, !tbaa !14, !noalias !18
  %139 = load float, ptr addrspace(3) %23, align 4, !tbaa !14, !noalias !18
  %140 = tail call float @llvm.fmuladd.f32(float %138, float %139, float %100)
  %141 = load float, ptr addrspace(3) %37, align 4, !tbaa !14, !noalias !18
  %142 = tail call float @llvm.fmuladd.f32(float %138, float %141, float %101)
  %143 = load float, ptr addrspace(3) %38, align 4, !tbaa !14, !noalias !18
  %144 = tail call float @llvm.fmuladd.f32(float %138, float %143, float %102)
  %145 = load float, ptr addrspace(3) %39, align 4, !tbaa !14, !noalias !18
  %146 = tail call float @llvm.fmuladd.f32(float %138, float %145, float %103)
  %147 = load float, ptr addrspace(3) %40, align 4, !tbaa !14, !noalias !18
  %148 = tail call float @llvm.fmuladd.f32(float %147, float %139, float %104)
  %149 = tail call float @llvm.fmuladd.f32(float %147, float %141, float %105)
  %150 = tail call float @llvm.fmuladd.f32(float %147, float %143, float %106)
  %151 = tail call float @llvm.fmuladd.f32(float %147, float %145, float %107)
  %152 = load float, ptr addrspace(3) %41, align 4, !tbaa !14, !noalias !18
  %153 = tail call float @llvm.fmuladd.f32(float %152, float %139, float %108)
  %154 = tail call float @llvm.fmuladd.f32(float %152, float %141, float %109)
  %155 = tail call float @llvm.fmuladd.f32(float %152, float %143, float %110)
  %156 = tail call float @llvm.fmuladd.f32(float %152, float %145, float %111)
  %157 = load float, ptr addrspace(3) %42, align 4, !tbaa !14, !noalias !18
  %158 = tail call float @llvm.fmuladd.f32(float %157, float %139, float %112)
  %159 = tail call float @llvm.fmuladd.f32(float %157, float %141, float %113)
  %160 = tail call float @llvm.fmuladd.f32(float %157, float %143, float %114)
  %161 = tail call float @llvm.fmuladd.f32(float %157, float %145, float %115)
  %162 = load float, ptr addrspace(3) %43, align 4, !tbaa !14, !noalias !18
  %163 = load float, ptr addrspace(3) %44, align 4, !tbaa !14, !noalias !18
  %164 = tail call float @llvm.fmuladd.f32(float %162, float %163, float %140)
  %165 = load float, ptr addrspace(3) %45, align 4, !tbaa !14, !noalias !18
  %166 = tail call float @llvm.fmuladd.f32(float %162, float %165, float %142)
  %167 = load float, ptr addrspace(3) %46, align 4, !tbaa !14, !noalias !18
  %168 = tail call float @llvm.fmuladd.f32(float %162, float %167, float %144)
  %169 = load float, ptr addrspace(3) %47, align 4, !tbaa !14, !noalias !18
  %170 = tail call float @llvm.fmuladd.f32(float %162, float %169, float %146)
  %171 = load float, ptr addrspace(3) %48, align 4, !tbaa !14, !noalias !18
  %172 = tail call float @llvm.fmuladd.f32(float %171, float %163, float %148)
  %173 = tail call float @llvm.fmuladd.f32(float %171, float %165, float %149)
  %174 = tail call float @llvm.fmuladd.f32(float %171, float %167, float %150)
  %175 = tail call float @llvm.fmuladd.f32(float %171, float %169, float %151)
  %176 = load float, ptr addrspace(3) %49, align 4, !tbaa !14, !noalias !18
  %177 = tail call float @llvm.fmuladd.f32(float %176, float %163, float %153)
  %178 = tail call float @llvm.fmuladd.f32(float %176, float %165, float %154)
  %179 = tail call float @llvm.fmuladd.f32(float %176, float %167, float %155)
  %180 = tail call float @llvm.fmuladd.f32(float %176, float %169, float %156)
  %181 = load float, ptr addrspace(3) %50, align 4, !tbaa !14, !noalias !18
  %182 = tail call float @llvm.fmuladd.f32(float %181, float %163, float %158)
  %183 = tail call float @llvm.fmuladd.f32(float %181, float %165, float %159)
  %184 = tail call float @llvm.fmuladd.f32(float %181, float %167, float %160)
  %185 = tail call float @llvm.fmuladd.f32(float %181, float %169, float %161)
  %186 = load float, ptr addrspace(3) %51, align 4, !tbaa !14, !noalias !18
  %187 = load float, ptr addrspace(3) %52, align 4, !tbaa !14, !noalias !18
  %188 = tail call float @llvm.fmuladd.f32(float %186, float %187, float %164)
  %189 = load float, ptr addrspace(3) %53, align 4, !tbaa !14, !noalias !18
  %190 = tail call float @llvm.fmuladd.f32(float %186, float %189, float %166)
  %191 = load float, ptr addrspace(3) %54, align 4, !tbaa !14, !noalias !18
  %192 = tail call float @llvm.fmuladd.f32(float %186, float %191, float %168)
  %193 = load float, ptr addrspace(3) %55, align 4, !tbaa !14, !noalias !18
  %194 = tail call float @llvm.fmuladd.f32(float %186, float %193, float %170)
  %195 = load float, ptr addrspace(3) %56, align 4, !tbaa !14, !noalias !18
  %196 = tail call float @llvm.fmuladd.f32(float %195, float %187, float %172)
  %197 = tail call float @llvm.fmuladd.f32(float %195, float %189, float %173)
  %198 = tail call float @llvm.fmuladd.f32(float %195, float %191, float %174)
  %199 = tail call float @llvm.fmuladd.f32(float %195, float %193, float %175)
  %200 = load float, ptr addrspace(3) %57, align 4, !tbaa !14, !noalias !18
  %201 = tail call float @llvm.fmuladd.f32(float %200, float %187, float %177)
  %202 = tail call float @llvm.fmuladd.f32(float %200, float %189, float %178)
  %203 = tail call float @llvm.fmuladd.f32(float %200, float %191, float %179)
  %204 = tail call float @llvm.fmuladd.f32(float %200, float %193, float %180)
  %205 = load float, ptr addrspace(3) %58, align 4, !tbaa !14, !noalias !18
  %206 = tail call float @llvm.fmuladd.f32(float %205, float %187, float %182)
  %207 = tail call float @llvm.fmuladd.f32(float %205, float %189, float %183)
  %208 = tail call float @llvm.fmuladd.f32(float %205, float %191, float %184)
  %209 = tail call float @llvm.fmuladd.f32(float %205, float %193, float %185)
  %210 = load float, ptr addrspace(3) %59, align 4, !tbaa !14, !noalias !18
  %211 = load float, ptr addrspace(3) %60, align 4, !tbaa !14, !noalias !18
  %212 = tail call float @llvm.fmuladd.f32(float %210, float %211, float %188)
  %213 = load float, ptr addrspace(3) %61, align 4, !tbaa !14, !noalias !18
  %214 = tail call float @llvm.fmuladd.f32(float %210, float %213, float %190)
  %215 = load float, ptr addrspace(3) %62, align 4, !tbaa !14, !noalias !18
  %216 = tail call float @llvm.fmuladd.f32(float %210, float %215, float %192)
  %217 = load float, ptr addrspace(3) %63, align 4, !tbaa !14, !noalias !18
  %218 = tail call float @llvm.fmuladd.f32(float %210, float %217, float %194)
  %219 = load float, ptr addrspace(3) %64, align 4, !tbaa !14, !noalias !18
  %220 = tail call float @llvm.fmuladd.f32(float %219, float %211, float %196)
  %221 = tail call float @llvm.fmuladd.f32(float %219, float %213, float %197)
  %222 = tail call float @llvm.fmuladd.f32(float %219, float %215, float %198)
  %223 = tail call float @llvm.fmuladd.f32(float %219, float %217, float %199)
  %224 = load float, ptr addrspace(3) %65, align 4, !tbaa !14, !noalias !18
  %225 = tail call float @llvm.fmuladd.f32(float %224, float %211, float %201)
  %226 = tail call float @llvm.fmuladd.f32(float %224, float %213, float %202)
  %227 = tail call float @llvm.fmuladd.f32(float %224, float %215, float %203)
  %228 = tail call float @llvm.fmuladd.f32(float %224, float %217, float %204)
  %229 = load float, ptr addrspace(3) %66, align 4, !tbaa !14, !noalias !18
  %230 = tail call float @llvm.fmuladd.f32(float %229, float %211, float %206)
  %231 = tail call float @llvm.fmuladd.f32(float %229, float %213, float %207)
  %232 = tail call float @llvm.fmuladd.f32(float %229, float %215, float %208)
  %233 = tail call float @llvm.fmuladd.f32(float %229, float %217, float %209)
  %234 = load float, ptr addrspace(3) %67, align 4, !tbaa !14, !noalias !18
  %235 = load float, ptr addrspace(3) %68, align 4, !tbaa !14, !noalias !18
  %236 = tail call float @llvm.fmuladd.f32(float %234, float %235, float %212)
  %237 = load float, ptr addrspace(3) %69, align 4, !tbaa !14, !noalias !18
  %238 = tail call float @llvm.fmuladd.f32(float %234, float %237, float %214)
  %239 = load float, ptr addrspace(3) %70, align 4, !tbaa !14, !noalias !18
  %240 = tail call float @llvm.fmuladd.f32(float %234, float %239, float %216)
  %241 = load float, ptr addrspace(3) %71, align 4, !tbaa !14, !noalias !18
  %242 = tail call float @llvm.fmuladd.f32(float %234, float %241, float %218)
  %243 = load float, ptr addrspace(3) %72, align 4, !tbaa !14, !noalias !18
  %244 = tail call float @llvm.fmuladd.f32(float %243, float %235, float %220)
  %245 = tail call float @llvm.fmuladd.f32(float %243, float %237, float %221)
  %246 = tail call float @llvm.fmuladd.f32(float %243, float %239, float %222)
  %247 = tail call float @llvm.fmuladd.f32(float %243, float %241, float %223)
  %248 = load float, ptr addrspace(3) %73, align 4, !tbaa !14, !noalias !18
  %249 = tail call float @llvm.fmuladd.f32(float %248, float %235, float %225)
  %250 = tail call float @llvm.fmuladd.f32(float %248, float %237, float %226)
  %251 = tail call float @llvm.fmuladd.f32(float %248, float %239, float %227)
  %252 = tail call float @llvm.fmuladd.f32(float %248, float %241, float %228)
  %253 = load float, ptr addrspace(3) %74, align 4, !tbaa !14, !noalias !18
  %254 = tail call float @llvm.fmuladd.f32(float %253, float %235, float %230)
  %255 = tail call float @llvm.fmuladd.f32(float %253, float %237, float %231)
  %256 = tail call float @llvm.fmuladd.f32(float %253, float %239, float %232)
  %257 = tail call float @llvm.fmuladd.f32(float %253, float %241, float %233)
  %258 = load float, ptr addrspace(3) %75, align 4, !tbaa !14, !noalias !18
  %259 = load float, ptr addrspace(3) %76, align 4, !tbaa !14, !noalias !18
  %260 = tail call float @llvm.fmuladd.f32(float %258, float %259, float %236)
  %261 = load float, ptr addrspace(3) %77, align 4, !tbaa !14, !noalias !18
  %262 = tail call float @llvm.fmuladd.f32(float %258, float %261, float %238)
  %263 = load float, ptr addrspace(3) %78, align 4, !tbaa !14, !noalias !18
  %264 = tail call float @llvm.fmuladd.f32(float %258, float %263, float %240)
  %265 = load float, ptr addrspace(3) %79, align 4, !tbaa !14, !noalias !18
  %266 = tail call float @llvm.fmuladd.f32(float %258, float %265, float %242)
  %267 = load float, ptr addrspace(3) %80, align 4, !tbaa !14, !noalias !18
  %268 = tail call float @llvm.fmuladd.f32(float %267, float %259, float %244)
  %269 = tail call float @llvm.fmuladd.f32(float %267, float %261, float %245)
  %270 = tail call float @llvm.fmuladd.f32(float %267, float %263, float %246)
  %271 = tail call float @llvm.fmuladd.f32(float %267, float %265, float %247)
  %272 = load float, ptr addrspace(3) %81, align 4, !tbaa !14, !noalias !18
  %273 = tail call float @llvm.fmuladd.f32(float %272, float %259, float %249)
  %274 = tail call float @llvm.fmuladd.f32(float %272, float %261, float %250)
  %275 = tail call float @llvm.fmuladd.f32(float %272, float %263, float %251)
  %276 = tail call float @llvm.fmuladd.f32(float %272, float %265, float %252)
  %277 = load float, ptr addrspace(3) %82, align 4, !tbaa !14, !noalias !18
  %278 = tail call float @llvm.fmuladd.f32(float %277, float %259, float %254)
  %279 = tail call float @llvm.fmuladd.f32(float %277, float %261, float %255)
  %280 = tail call float @llvm.fmuladd.f32(float %277, float %263, float %256)
  %281 = tail call float @llvm.fmuladd.f32(float %277, float %265, float %257)
  %282 = load float, ptr addrspace(3) %83, align 4, !tbaa !14, !noalias !18
  %283 = load float, ptr addrspace(3) %84, align 4, !tbaa !14, !noalias !18
  %284 = tail call float @llvm.fmuladd.f32(float %282, float %283, float %260)
  %285 = load float, ptr addrspace(3) %85, align 4, !tbaa !14, !noalias !18
  %286 = tail call float @llvm.fmuladd.f32(float %282, float %285, float %262)
  %287 = load float, ptr addrspace(3) %86, align 4, !tbaa !14, !noalias !18
  %288 = tail call float @llvm.fmuladd.f32(float %282, float %287, float %264)
  %289 = load float, ptr addrspace(3) %87, align 4, !tbaa !14, !noalias !18
  %290 = tail call float @llvm.fmuladd.f32(float %282, float %289, float %266)
  %291 = load float, ptr addrspace(3) %88, align 4, !tbaa !14, !noalias !18
  %292 = tail call float @llvm.fmuladd.f32(float %291, float %283, float %268)
  %293 = tail call float @llvm.fmuladd.f32(float %291, float %285, float %269)
  %294 = tail call float @llvm.fmuladd.f32(float %291, float %287, float %270)
  %295 = tail call float @llvm.fmuladd.f32(float %291, float %289, float %271)
  %296 = load float, ptr addrspace(3) %89, align 4, !tbaa !14, !noalias !18
  %297 = tail call float @llvm.fmuladd.f32(float %296, float %283, float %273)
  %298 = tail call float @llvm.fmuladd.f32(float %296, float %285, float %274)
  %299 = tail call float @llvm.fmuladd.f32(float %296, float %287, float %275)
  %300 = tail call float @llvm.fmuladd.f32(float %296, float %289, float %276)
  %301 = load float, ptr addrspace(3) %90, align 4, !tbaa !14, !noalias !18
  %302 = tail call float @llvm.fmuladd.f32(float %301, float %283, float %278)
  %303 = tail call float @llvm.fmuladd.f32(float %301, float %285, float %279)
  %304 = tail call float @llvm.fmuladd.f32(float %301, float %287, float %280)
  %305 = tail call float @llvm.fmuladd.f32(float %301, float %289, float %281)
  %306 = load float, ptr addrspace(3) %91, align 4, !tbaa !14, !noalias !18
  %307 = load float, ptr addrspace(3) %92, align 4, !tbaa !14, !noalias !18
  %308 = tail call float @llvm.fmuladd.f32(float %306, float %307, float %284)
  %309 = load float, ptr addrspace(3) %93, align 4, !tbaa !14, !noalias !18
  %310 = tail call float @llvm.fmuladd.f32(float %306, float %309, float %286)
  %311 = load float, ptr addrspace(3) %94, align 4, !tbaa !14, !noalias !18
  %312 = tail call float @llvm.fmuladd.f32(float %306, float %311, float %288)
  %313 = load float, ptr addrspace(3) %95, align 4, !tbaa !14, !noalias !18
  %314 = tail call float @llvm.fmuladd.f32(float %306, float %313, float %290)
  %315 = load float, ptr addrspace(3) %96, align 4, !tbaa !14, !noalias !18
  %316 = tail call float @llvm.fmuladd.f32(float %315, float %307, float %292)
  %317 = tail call float @llvm.fmuladd.f32(float %315, float %309, float %293)
  %318 = tail call float @llvm.fmuladd.f32(float %315, float %311, float %294)
  %319 = tail call float @llvm.fmuladd.f32(float %315, float %313, float %295)
  %320 = load float, ptr addrspace(3) %97, align 4, !tbaa !14, !noalias !18
  %321 = tail call float @llvm.fmuladd.f32(float %320, float %307, float %297)
  %322 = tail call float @llvm.fmuladd.f32(float %320, float %309, float %298)
  %323 = tail call float @llvm.fmuladd.f32(float %320, float %311, float %299)
  %324 = tail call float @llvm.fmuladd.f32(float %320, float %313, float %300)
  %325 = load float, ptr addrspace(3) %98, align 4, !tbaa !14, !noalias !18
  %326 = tail call float @llvm.fmuladd.f32(float %325, float %307, float %302)
  %327 = tail call float @llvm.fmuladd.f32(float %325, float %309, float %303)
  %328 = tail call float @llvm.fmuladd.f32(float %325, float %311, float %304)
  %329 = tail call float @llvm.fmuladd.f32(float %325, float %313, float %305)
  fence syncscope("workgroup") release, !noalias !18
  tail call void @llvm.amdgcn.s.barrier(), !noalias !18
  fence syncscope("workgroup") acquire, !noalias !18
  %330 = add nuw nsw i32 %116, 8
  %331 = icmp slt i32 %330, %1
  br i1 %331, label %99, label %332, !llvm.loop !20

332:                                              ; preds = %99, %5
  %333 = phi float [ 0.000000e+00, %5 ], [ %308, %99 ]
  %334 = phi float [ 0.000000e+00, %5 ], [ %310, %99 ]
  %335 = phi float [ 0.000000e+00, %5 ], [ %312, %99 ]
  %336 = phi float [ 0.000000e+00, %5 ], [ %314, %99 ]
  %337 = phi float [ 0.000000e+00, %5 ], [ %316, %99 ]
  %338 = phi float [ 0.000000e+00, %5 ], [ %317, %99 ]
  %339 = phi float [ 0.000000e+00, %5 ], [ %318, %99 ]
  %340 = phi float [ 0.000000e+00, %5 ], [ %319, %99 ]
  %341 = phi float [ 0.000000e+00, %5 ], [ %321, %99 ]
  %342 = phi float [ 0.000000e+00, %5 ], [ %322, %99 ]
  %343 = phi float [ 0.000000e+00, %5 ], [ %323, %99 ]
  %344 = phi float [ 0.000000e+00, %5 ], [ %324, %99 ]
  %345 = phi float [ 0.000000e+00, %5 ], [ %326, %99 ]
  %346 = phi float [ 0.000000e+00, %5 ], [ %327, %99 ]
  %347 = phi float [ 0.000000e+00, %5 ], [ %328, %99 ]
  %348 = phi float [ 0.000000e+00, %5 ], [ %329, %99 ]
  %349 = shl nuw nsw i32 %7, 2
  %350 = add i32 %9, %349
  %351 = sext i32 %11 to i64
  %352 = getelementptr float, ptr addrspace(1) %4, i64 %351
  %353 = shl nuw nsw i32 %6, 2
  %354 = zext nneg i32 %353 to i64
  %355 = getelementptr float, ptr addrspace(1) %352, i64 %354
  %356 = mul i32 %350, %0
  %357 = zext i32 %356 to i64
  %358 = getelementptr float, ptr addrspace(1) %355, i64 %357
  store float %333, ptr addrspace(1) %358, align 4, !tbaa !14, !alias.scope !12, !noalias !22
  %359 = getelementptr inbounds nuw i8, ptr addrspace(1) %358, i64 4
  store float %334, ptr addrspace(1) %359, align 4, !tbaa !14, !alias.scope !12, !noalias !22
  %360 = getelementptr inbounds nuw i8, ptr addrspace(1) %358, i64 8
  store float %335, ptr addrspace(1) %360, align 4, !tbaa !14, !alias.scope !12, !noalias !22
  %361 = getelementptr inbounds nuw i8, ptr addrspace(1) %358, i64 12
  store float %336, ptr addrspace(1) %361, align 4, !tbaa !14, !alias.scope !12, !noalias !22
  %362 = or disjoint i32 %350, 1
  %363 = mul i32 %362, %0
  %364 = zext i32 %363 to i64
  %365 = getelementptr float, ptr addrspace(1) %355, i64 %364
  store float %337, ptr addrspace(1) %365, align 4, !tbaa !14, !alias.scope !12, !noalias !22
  %366 = getelementptr inbounds nuw i8, ptr addrspace(1) %365, i64 4
  store float %338, ptr addrspace(1) %366, align 4, !tbaa !14, !alias.scope !12, !noalias !22
  %367 = getelementptr inbounds nuw i8, ptr addrspace(1) %365, i64 8
  store float %339, ptr addrspace(1) %367, align 4, !tbaa !14, !alias.scope !12, !noalias !22
  %368 = getelementptr inbounds nuw i8, ptr addrspace(1) %365, i64 12
  store float %340, ptr addrspace(1) %368, align 4, !tbaa !14, !alias.scope !12, !noalias !22
  %369 = or disjoint i32 %350, 2
  %370 = mul i32 %369, %0
  %371 = zext i32 %370 to i64
  %372 = getelementptr float, ptr addrspace(1) %355, i64 %371
  store float %341, ptr addrspace(1) %372, align 4, !tbaa !14, !alias.scope !12, !noalias !22
  %373 = getelementptr inbounds nuw i8, ptr addrspace(1) %372, i64 4
  store float %342, ptr addrspace(1) %373, align 4, !tbaa !14, !alias.scope !12, !noalias !22
  %374 = getelementptr inbounds nuw i8, ptr addrspace(1) %372, i64 8
  store float %343, ptr addrspace(1) %374, align 4, !tbaa !14, !alias.scope !12, !noalias !22
  %375 = getelementptr inbounds nuw i8, ptr addrspace(1) %372, i64 12
  store float %344, ptr addrspace(1) %375, align 4, !tbaa !14, !alias.scope !12, !noalias !22
  %376 = or disjoint i32 %350, 3
  %377 = mul i32 %376, %0
  %378 = zext i32 %377 to i64
  %379 = getelementptr float, ptr addrspace(1) %355, i64 %378
  store float %345, ptr addrspace(1) %379, align 4, !tbaa !14, !alias.scope !12, !noalias !22
  %380 = getelementptr inbounds nuw i8, ptr addrspace(1) %379, i64 4
  store float %346, ptr addrspace(1) %380, align 4, !tbaa !14, !alias.scope !12, !noalias !22
  %381 = getelementptr inbounds nuw i8, ptr addrspace(1) %379, i64 8
  store float %347, ptr addrspace(1) %381, align 4, !tbaa !14, !alias.scope !12, !noalias !22
  %382 = getelementptr inbounds nuw i8, ptr addrspace(1) %379, i64 12
  store float %348, ptr addrspace(1) %382, align 4, !tbaa !14, !alias.scope !12, !noalias !22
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

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: readwrite)
declare void @llvm.experimental.noalias.scope.decl(metadata) #4

attributes #0 = { convergent nofree norecurse nounwind "amdgpu-flat-work-group-size"="1,256" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-z" "no-builtins" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="false" }
attributes #1 = { mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #2 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #3 = { convergent mustprogress nocallback nofree nounwind willreturn }
attributes #4 = { nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: readwrite) }

!llvm.module.flags = !{!0, !1, !2}
!llvm.errno.tbaa = !{!3}

!0 = !{i32 1, !"amdhsa_code_object_version", i32 500}
!1 = !{i32 1, !"wchar_size", i32 4}
!2 = !{i32 8, !"PIC Level", i32 2}
!3 = !{!4, !4, i64 0}
!4 = !{!"int", !5, i64 0}
!5 = !{!"omnipotent char", !6, i64 0}
!6 = !{!"Simple C/C++ TBAA"}
!7 = !{!8}
!8 = distinct !{!8, !9, !"multiply_in_patches: argument 0"}
!9 = distinct !{!9, !"multiply_in_patches"}
!10 = !{!11}
!11 = distinct !{!11, !9, !"multiply_in_patches: argument 1"}
!12 = !{!13}
!13 = distinct !{!13, !9, !"multiply_in_patches: argument 2"}
!14 = !{!15, !15, i64 0}
!15 = !{!"float", !5, i64 0}
!16 = !{!11, !13}
!17 = !{}
!18 = !{!8, !11, !13}
!19 = !{!8, !13}
!20 = distinct !{!20, !21}
!21 = !{!"llvm.loop.mustprogress"}
!22 = !{!8, !11}
