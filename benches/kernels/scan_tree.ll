; ModuleID = 'scan_tree.c'
source_filename = "scan_tree.c"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

@scan_tree.tree = internal unnamed_addr addrspace(3) global [528 x i32] undef, align 4

; Function Attrs: convergent mustprogress nofree norecurse nounwind willreturn
define protected amdgpu_kernel void @scan_tree(ptr addrspace(1) noalias noundef readonly captures(none) %0, ptr addrspace(1) noalias noundef writeonly captures(none) %1, ptr addrspace(1) noalias noundef writeonly captures(none) %2) local_unnamed_addr #0 {
  %4 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %5 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %6 = shl nsw i32 %5, 9
  %7 = add nsw i32 %6, %4
  %8 = sext i32 %7 to i64
  %9 = getelementptr inbounds i32, ptr addrspace(1) %0, i64 %8
  %10 = load i32, ptr addrspace(1) %9, align 4, !tbaa !3, !amdgpu.noclobber !7
  %11 = lshr i32 %4, 5
  %12 = getelementptr inbounds nuw i32, ptr addrspace(3) @scan_tree.tree, i32 %4
  %13 = getelementptr inbounds nuw i32, ptr addrspace(3) %12, i32 %11
  store i32 %10, ptr addrspace(3) %13, align 4, !tbaa !3
  %14 = add nsw i32 %7, 256
  %15 = sext i32 %14 to i64
  %16 = getelementptr inbounds i32, ptr addrspace(1) %0, i64 %15
  %17 = load i32, ptr addrspace(1) %16, align 4, !tbaa !3, !amdgpu.noclobber !7
  %18 = add nuw nsw i32 %4, 256
  %19 = lshr i32 %18, 5
  %20 = getelementptr inbounds nuw i32, ptr addrspace(3) @scan_tree.tree, i32 %18
  %21 = getelementptr inbounds nuw i32, ptr addrspace(3) %20, i32 %19
  store i32 %17, ptr addrspace(3) %21, align 4, !tbaa !3
  %22 = shl nuw nsw i32 %4, 1
  %23 = add nuw nsw i32 %22, 2
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %24 = icmp samesign ult i32 %4, 256
  br i1 %24, label %25, label %37

25:                                               ; preds = %3
  %26 = lshr i32 %4, 4
  %27 = getelementptr i32, ptr addrspace(3) @scan_tree.tree, i32 %22
  %28 = getelementptr i32, ptr addrspace(3) %27, i32 %26
  %29 = lshr i32 %4, 4
  %30 = getelementptr i32, ptr addrspace(3) @scan_tree.tree, i32 %22
  %31 = getelementptr i8, ptr addrspace(3) %30, i32 4
  %32 = getelementptr i32, ptr addrspace(3) %31, i32 %29
  %33 = load <2 x i32>, ptr addrspace(3) %28, align 4, !tbaa !3
  %34 = extractelement <2 x i32> %33, i64 0
  %35 = extractelement <2 x i32> %33, i64 1
  %36 = add nsw i32 %35, %34
  store i32 %36, ptr addrspace(3) %32, align 4, !tbaa !3
  br label %37

37:                                               ; preds = %25, %3
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %38 = shl nuw nsw i32 %23, 1
  %39 = icmp samesign ult i32 %4, 128
  br i1 %39, label %40, label %52

40:                                               ; preds = %37
  %41 = add nsw i32 %38, -1
  %42 = add nsw i32 %38, -3
  %43 = lshr i32 %42, 5
  %44 = getelementptr i32, ptr addrspace(3) @scan_tree.tree, i32 %42
  %45 = getelementptr i32, ptr addrspace(3) %44, i32 %43
  %46 = load i32, ptr addrspace(3) %45, align 4, !tbaa !3
  %47 = lshr i32 %41, 5
  %48 = getelementptr i32, ptr addrspace(3) @scan_tree.tree, i32 %41
  %49 = getelementptr i32, ptr addrspace(3) %48, i32 %47
  %50 = load i32, ptr addrspace(3) %49, align 4, !tbaa !3
  %51 = add nsw i32 %50, %46
  store i32 %51, ptr addrspace(3) %49, align 4, !tbaa !3
  br label %52

52:                                               ; preds = %40, %37
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %53 = shl nuw nsw i32 %23, 2
  %54 = icmp samesign ult i32 %4, 64
  br i1 %54, label %55, label %67

55:                                               ; preds = %52
  %56 = add nsw i32 %53, -1
  %57 = add nsw i32 %53, -5
  %58 = lshr i32 %57, 5
  %59 = getelementptr i32, ptr addrspace(3) @scan_tree.tree, i32 %57
  %60 = getelementptr i32, ptr addrspace(3) %59, i32 %58
  %61 = load i32, ptr addrspace(3) %60, align 4, !tbaa !3
  %62 = lshr i32 %56, 5
  %63 = getelementptr i32, ptr addrspace(3) @scan_tree.tree, i32 %56
  %64 = getelementptr i32, ptr addrspace(3) %63, i32 %62
  %65 = load i32, ptr addrspace(3) %64, align 4, !tbaa !3
  %66 = add nsw i32 %65, %61
  store i32 %66, ptr addrspace(3) %64, align 4, !tbaa !3
  br label %67

67:                                               ; preds = %55, %52
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %68 = shl nuw nsw i32 %23, 3
  %69 = icmp samesign ult i32 %4, 32
  br i1 %69, label %70, label %82

70:                                               ; preds = %67
  %71 = add nsw i32 %68, -1
  %72 = add nsw i32 %68, -9
  %73 = lshr i32 %72, 5
  %74 = getelementptr i32, ptr addrspace(3) @scan_tree.tree, i32 %72
  %75 = getelementptr i32, ptr addrspace(3) %74, i32 %73
  %76 = load i32, ptr addrspace(3) %75, align 4, !tbaa !3
  %77 = lshr i32 %71, 5
  %78 = getelementptr i32, ptr addrspace(3) @scan_tree.tree, i32 %71
  %79 = getelementptr i32, ptr addrspace(3) %78, i32 %77
  %80 = load i32, ptr addrspace(3) %79, align 4, !tbaa !3
  %81 = add nsw i32 %80, %76
  store i32 %81, ptr addrspace(3) %79, align 4, !tbaa !3
  br label %82

82:                                               ; preds = %70, %67
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %83 = shl nuw nsw i32 %23, 4
  %84 = icmp samesign ult i32 %4, 16
  br i1 %84, label %85, label %97

85:                                               ; preds = %82
  %86 = add nsw i32 %83, -1
  %87 = add nsw i32 %83, -17
  %88 = lshr i32 %87, 5
  %89 = getelementptr i32, ptr addrspace(3) @scan_tree.tree, i32 %87
  %90 = getelementptr i32, ptr addrspace(3) %89, i32 %88
  %91 = load i32, ptr addrspace(3) %90, align 4, !tbaa !3
  %92 = lshr i32 %86, 5
  %93 = getelementptr i32, ptr addrspace(3) @scan_tree.tree, i32 %86
  %94 = getelementptr i32, ptr addrspace(3) %93, i32 %92
  %95 = load i32, ptr addrspace(3) %94, align 4, !tbaa !3
  %96 = add nsw i32 %95, %91
  store i32 %96, ptr addrspace(3) %94, align 4, !tbaa !3
  br label %97

97:                                               ; preds = %85, %82
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %98 = shl nuw nsw i32 %23, 5
  %99 = icmp samesign ult i32 %4, 8
  br i1 %99, label %100, label %112

100:                                              ; preds = %97
  %101 = add nsw i32 %98, -1
  %102 = add nsw i32 %98, -33
  %103 = lshr i32 %102, 5
  %104 = getelementptr i32, ptr addrspace(3) @scan_tree.tree, i32 %102
  %105 = getelementptr i32, ptr addrspace(3) %104, i32 %103
  %106 = load i32, ptr addrspace(3) %105, align 4, !tbaa !3
  %107 = lshr i32 %101, 5
  %108 = getelementptr i32, ptr addrspace(3) @scan_tree.tree, i32 %101
  %109 = getelementptr i32, ptr addrspace(3) %108, i32 %107
  %110 = load i32, ptr addrspace(3) %109, align 4, !tbaa !3
  %111 = add nsw i32 %110, %106
  store i32 %111, ptr addrspace(3) %109, align 4, !tbaa !3
  br label %112

112:                                              ; preds = %100, %97
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %113 = shl nuw nsw i32 %23, 6
  %114 = icmp samesign ult i32 %4, 4
  br i1 %114, label %115, label %127

115:                                              ; preds = %112
  %116 = add nsw i32 %113, -1
  %117 = add nsw i32 %113, -65
  %118 = lshr i32 %117, 5
  %119 = getelementptr i32, ptr addrspace(3) @scan_tree.tree, i32 %117
  %120 = getelementptr i32, ptr addrspace(3) %119, i32 %118
  %121 = load i32, ptr addrspace(3) %120, align 4, !tbaa !3
  %122 = lshr i32 %116, 5
  %123 = getelementptr i32, ptr addrspace(3) @scan_tree.tree, i32 %116
  %124 = getelementptr i32, ptr addrspace(3) %123, i32 %122
  %125 = load i32, ptr addrspace(3) %124, align 4, !tbaa !3
  %126 = add nsw i32 %125, %121
  store i32 %126, ptr addrspace(3) %124, align 4, !tbaa !3
  br label %127

127:                                              ; preds = %115, %112
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %128 = shl nuw nsw i32 %23, 7
  %129 = icmp samesign ult i32 %4, 2
  br i1 %129, label %130, label %142

130:                                              ; preds = %127
  %131 = add nsw i32 %128, -1
  %132 = add nsw i32 %128, -129
  %133 = lshr i32 %132, 5
  %134 = getelementptr i32, ptr addrspace(3) @scan_tree.tree, i32 %132
  %135 = getelementptr i32, ptr addrspace(3) %134, i32 %133
  %136 = load i32, ptr addrspace(3) %135, align 4, !tbaa !3
  %137 = lshr i32 %131, 5
  %138 = getelementptr i32, ptr addrspace(3) @scan_tree.tree, i32 %131
  %139 = getelementptr i32, ptr addrspace(3) %138, i32 %137
  %140 = load i32, ptr addrspace(3) %139, align 4, !tbaa !3
  %141 = add nsw i32 %140, %136
  store i32 %141, ptr addrspace(3) %139, align 4, !tbaa !3
  br label %142

142:                                              ; preds = %130, %127
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %143 = icmp eq i32 %4, 0
  br i1 %143, label %144, label %148

144:                                              ; preds = %142
  %145 = load i32, ptr addrspace(3) getelementptr inbounds nuw (i8, ptr addrspace(3) @scan_tree.tree, i32 1048), align 4, !tbaa !3
  %146 = load i32, ptr addrspace(3) getelementptr inbounds nuw (i8, ptr addrspace(3) @scan_tree.tree, i32 2104), align 4, !tbaa !3
  %147 = add nsw i32 %146, %145
  store i32 %147, ptr addrspace(3) getelementptr inbounds nuw (i8, ptr addrspace(3) @scan_tree.tree, i32 2104), align 4, !tbaa !3
  br label %148

148:                                              ; preds = %144, %142
  %149 = icmp eq i32 %4, 0
  br i1 %149, label %150, label %154

150:                                              ; preds = %148
  %151 = sext i32 %5 to i64
  %152 = getelementptr inbounds i32, ptr addrspace(1) %2, i64 %151
  %153 = load i32, ptr addrspace(3) getelementptr inbounds nuw (i8, ptr addrspace(3) @scan_tree.tree, i32 2104), align 4, !tbaa !3
  store i32 %153, ptr addrspace(1) %152, align 4, !tbaa !3
  store i32 0, ptr addrspace(3) getelementptr inbounds nuw (i8, ptr addrspace(3) @scan_tree.tree, i32 2104), align 4, !tbaa !3
  br label %154

154:                                              ; preds = %150, %148
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  br i1 %143, label %155, label %159

155:                                              ; preds = %154
  %156 = load i32, ptr addrspace(3) getelementptr inbounds nuw (i8, ptr addrspace(3) @scan_tree.tree, i32 1048), align 4, !tbaa !3
  %157 = load i32, ptr addrspace(3) getelementptr inbounds nuw (i8, ptr addrspace(3) @scan_tree.tree, i32 2104), align 4, !tbaa !3
  store i32 %157, ptr addrspace(3) getelementptr inbounds nuw (i8, ptr addrspace(3) @scan_tree.tree, i32 1048), align 4, !tbaa !3
  %158 = add nsw i32 %157, %156
  store i32 %158, ptr addrspace(3) getelementptr inbounds nuw (i8, ptr addrspace(3) @scan_tree.tree, i32 2104), align 4, !tbaa !3
  br label %159

159:                                              ; preds = %155, %154
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  br i1 %129, label %160, label %172

160:                                              ; preds = %159
  %161 = add nsw i32 %128, -1
  %162 = add nsw i32 %128, -129
  %163 = lshr i32 %162, 5
  %164 = getelementptr i32, ptr addrspace(3) @scan_tree.tree, i32 %162
  %165 = getelementptr i32, ptr addrspace(3) %164, i32 %163
  %166 = load i32, ptr addrspace(3) %165, align 4, !tbaa !3
  %167 = lshr i32 %161, 5
  %168 = getelementptr i32, ptr addrspace(3) @scan_tree.tree, i32 %161
  %169 = getelementptr i32, ptr addrspace(3) %168, i32 %167
  %170 = load i32, ptr addrspace(3) %169, align 4, !tbaa !3
  store i32 %170, ptr addrspace(3) %165, align 4, !tbaa !3
  %171 = add nsw i32 %170, %166
  store i32 %171, ptr addrspace(3) %169, align 4, !tbaa !3
  br label %172

172:                                              ; preds = %160, %159
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  br i1 %114, label %173, label %185

173:                                              ; preds = %172
  %174 = add nsw i32 %113, -1
  %175 = add nsw i32 %113, -65
  %176 = lshr i32 %175, 5
  %177 = getelementptr i32, ptr addrspace(3) @scan_tree.tree, i32 %175
  %178 = getelementptr i32, ptr addrspace(3) %177, i32 %176
  %179 = load i32, ptr addrspace(3) %178, align 4, !tbaa !3
  %180 = lshr i32 %174, 5
  %181 = getelementptr i32, ptr addrspace(3) @scan_tree.tree, i32 %174
  %182 = getelementptr i32, ptr addrspace(3) %181, i32 %180
  %183 = load i32, ptr addrspace(3) %182, align 4, !tbaa !3
  store i32 %183, ptr addrspace(3) %178, align 4, !tbaa !3
  %184 = add nsw i32 %183, %179
  store i32 %184, ptr addrspace(3) %182, align 4, !tbaa !3
  br label %185

185:                                              ; preds = %173, %172
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  br i1 %99, label %186, label %198

186:                                              ; preds = %185
  %187 = add nsw i32 %98, -1
  %188 = add nsw i32 %98, -33
  %189 = lshr i32 %188, 5
  %190 = getelementptr i32, ptr addrspace(3) @scan_tree.tree, i32 %188
  %191 = getelementptr i32, ptr addrspace(3) %190, i32 %189
  %192 = load i32, ptr addrspace(3) %191, align 4, !tbaa !3
  %193 = lshr i32 %187, 5
  %194 = getelementptr i32, ptr addrspace(3) @scan_tree.tree, i32 %187
  %195 = getelementptr i32, ptr addrspace(3) %194, i32 %193
  %196 = load i32, ptr addrspace(3) %195, align 4, !tbaa !3
  store i32 %196, ptr addrspace(3) %191, align 4, !tbaa !3
  %197 = add nsw i32 %196, %192
  store i32 %197, ptr addrspace(3) %195, align 4, !tbaa !3
  br label %198

198:                                              ; preds = %186, %185
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  br i1 %84, label %199, label %211

199:                                              ; preds = %198
  %200 = add nsw i32 %83, -1
  %201 = add nsw i32 %83, -17
  %202 = lshr i32 %201, 5
  %203 = getelementptr i32, ptr addrspace(3) @scan_tree.tree, i32 %201
  %204 = getelementptr i32, ptr addrspace(3) %203, i32 %202
  %205 = load i32, ptr addrspace(3) %204, align 4, !tbaa !3
  %206 = lshr i32 %200, 5
  %207 = getelementptr i32, ptr addrspace(3) @scan_tree.tree, i32 %200
  %208 = getelementptr i32, ptr addrspace(3) %207, i32 %206
  %209 = load i32, ptr addrspace(3) %208, align 4, !tbaa !3
  store i32 %209, ptr addrspace(3) %204, align 4, !tbaa !3
  %210 = add nsw i32 %209, %205
  store i32 %210, ptr addrspace(3) %208, align 4, !tbaa !3
  br label %211

211:                                              ; preds = %199, %198
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  br i1 %69, label %212, label %224

212:                                              ; preds = %211
  %213 = add nsw i32 %68, -1
  %214 = add nsw i32 %68, -9
  %215 = lshr i32 %214, 5
  %216 = getelementptr i32, ptr addrspace(3) @scan_tree.tree, i32 %214
  %217 = getelementptr i32, ptr addrspace(3) %216, i32 %215
  %218 = load i32, ptr addrspace(3) %217, align 4, !tbaa !3
  %219 = lshr i32 %213, 5
  %220 = getelementptr i32, ptr addrspace(3) @scan_tree.tree, i32 %213
  %221 = getelementptr i32, ptr addrspace(3) %220, i32 %219
  %222 = load i32, ptr addrspace(3) %221, align 4, !tbaa !3
  store i32 %222, ptr addrspace(3) %217, align 4, !tbaa !3
  %223 = add nsw i32 %222, %218
  store i32 %223, ptr addrspace(3) %221, align 4, !tbaa !3
  br label %224

224:                                              ; preds = %212, %211
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  br i1 %54, label %225, label %237

225:                                              ; preds = %224
  %226 = add nsw i32 %53, -1
  %227 = add nsw i32 %53, -5
  %228 = lshr i32 %227, 5
  %229 = getelementptr i32, ptr addrspace(3) @scan_tree.tree, i32 %227
  %230 = getelementptr i32, ptr addrspace(3) %229, i32 %228
  %231 = load i32, ptr addrspace(3) %230, align 4, !tbaa !3
  %232 = lshr i32 %226, 5
  %233 = getelementptr i32, ptr addrspace(3) @scan_tree.tree, i32 %226
  %234 = getelementptr i32, ptr addrspace(3) %233, i32 %232
  %235 = load i32, ptr addrspace(3) %234, align 4, !tbaa !3
  store i32 %235, ptr addrspace(3) %230, align 4, !tbaa !3
  %236 = add nsw i32 %235, %231
  store i32 %236, ptr addrspace(3) %234, align 4, !tbaa !3
  br label %237

237:                                              ; preds = %225, %224
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  br i1 %39, label %238, label %250

238:                                              ; preds = %237
  %239 = add nsw i32 %38, -1
  %240 = add nsw i32 %38, -3
  %241 = lshr i32 %240, 5
  %242 = getelementptr i32, ptr addrspace(3) @scan_tree.tree, i32 %240
  %243 = getelementptr i32, ptr addrspace(3) %242, i32 %241
  %244 = load i32, ptr addrspace(3) %243, align 4, !tbaa !3
  %245 = lshr i32 %239, 5
  %246 = getelementptr i32, ptr addrspace(3) @scan_tree.tree, i32 %239
  %247 = getelementptr i32, ptr addrspace(3) %246, i32 %245
  %248 = load i32, ptr addrspace(3) %247, align 4, !tbaa !3
  store i32 %248, ptr addrspace(3) %243, align 4, !tbaa !3
  %249 = add nsw i32 %248, %244
  store i32 %249, ptr addrspace(3) %247, align 4, !tbaa !3
  br label %250

250:                                              ; preds = %238, %237
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  br i1 %24, label %251, label %262

251:                                              ; preds = %250
  %252 = lshr i32 %4, 4
  %253 = getelementptr i32, ptr addrspace(3) @scan_tree.tree, i32 %22
  %254 = getelementptr i32, ptr addrspace(3) %253, i32 %252
  %255 = load i32, ptr addrspace(3) %254, align 4, !tbaa !3
  %256 = lshr i32 %4, 4
  %257 = getelementptr i32, ptr addrspace(3) @scan_tree.tree, i32 %22
  %258 = getelementptr i8, ptr addrspace(3) %257, i32 4
  %259 = getelementptr i32, ptr addrspace(3) %258, i32 %256
  %260 = load i32, ptr addrspace(3) %259, align 4, !tbaa !3
  store i32 %260, ptr addrspace(3) %254, align 4, !tbaa !3
  %261 = add nsw i32 %260, %255
  store i32 %261, ptr addrspace(3) %259, align 4, !tbaa !3
  br label %262

262:                                              ; preds = %251, %250
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %263 = load i32, ptr addrspace(3) %13, align 4, !tbaa !3
  %264 = getelementptr inbounds i32, ptr addrspace(1) %1, i64 %8
  store i32 %263, ptr addrspace(1) %264, align 4, !tbaa !3
  %265 = load i32, ptr addrspace(3) %21, align 4, !tbaa !3
  %266 = getelementptr inbounds i32, ptr addrspace(1) %1, i64 %15
  store i32 %265, ptr addrspace(1) %266, align 4, !tbaa !3
  ret void
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.x() #1

; Function Attrs: convergent mustprogress nocallback nofree nounwind willreturn
declare void @llvm.amdgcn.s.barrier() #2

attributes #0 = { convergent mustprogress nofree norecurse nounwind willreturn "amdgpu-flat-work-group-size"="1,256" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-y" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "no-builtins" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "uniform-work-group-size"="false" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #2 = { convergent mustprogress nocallback nofree nounwind willreturn }

!llvm.module.flags = !{!0, !1, !2}
!llvm.errno.tbaa = !{!3}

!0 = !{i32 1, !"amdhsa_code_object_version", i32 500}
!1 = !{i32 1, !"wchar_size", i32 4}
!2 = !{i32 8, !"PIC Level", i32 2}
!3 = !{!4, !4, i64 0}
!4 = !{!"int", !5, i64 0}
!5 = !{!"omnipotent char", !6, i64 0}
!6 = !{!"Simple C/C++ TBAA"}
!7 = !{}
