; ModuleID = 'sort_bitonic.c'
source_filename = "sort_bitonic.c"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

@sort_bitonic.sorted = internal unnamed_addr addrspace(3) global [512 x i32] undef, align 4

; Function Attrs: convergent mustprogress nofree norecurse nounwind willreturn
define protected amdgpu_kernel void @sort_bitonic(ptr addrspace(1) noalias noundef captures(none) %0) local_unnamed_addr #0 {
  %2 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %3 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %4 = shl nsw i32 %3, 9
  %5 = add nsw i32 %4, %2
  %6 = sext i32 %5 to i64
  %7 = getelementptr inbounds i32, ptr addrspace(1) %0, i64 %6
  %8 = load i32, ptr addrspace(1) %7, align 4, !tbaa !3, !amdgpu.noclobber !7
  %9 = getelementptr inbounds nuw i32, ptr addrspace(3) @sort_bitonic.sorted, i32 %2
  store i32 %8, ptr addrspace(3) %9, align 4, !tbaa !3
  %10 = getelementptr i8, ptr addrspace(1) %7, i64 1024
  %11 = load i32, ptr addrspace(1) %10, align 4, !tbaa !3
  %12 = getelementptr inbounds nuw i8, ptr addrspace(3) %9, i32 1024
  store i32 %11, ptr addrspace(3) %12, align 4, !tbaa !3
  %13 = shl nuw nsw i32 %2, 1
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %14 = getelementptr inbounds nuw i32, ptr addrspace(3) @sort_bitonic.sorted, i32 %13
  %15 = getelementptr i8, ptr addrspace(3) %14, i32 4
  %16 = load <2 x i32>, ptr addrspace(3) %14, align 4, !tbaa !3
  %17 = extractelement <2 x i32> %16, i64 0
  %18 = extractelement <2 x i32> %16, i64 1
  %19 = icmp sgt i32 %17, %18
  %20 = and i32 %2, 1
  %21 = icmp ne i32 %20, 0
  %22 = xor i1 %21, %19
  br i1 %22, label %407, label %408

23:                                               ; preds = %408
  store i32 %414, ptr addrspace(3) %411, align 4, !tbaa !3
  store i32 %412, ptr addrspace(3) %413, align 4, !tbaa !3
  br label %24

24:                                               ; preds = %23, %408
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %25 = load <2 x i32>, ptr addrspace(3) %14, align 4, !tbaa !3
  %26 = extractelement <2 x i32> %25, i64 0
  %27 = extractelement <2 x i32> %25, i64 1
  %28 = icmp sgt i32 %26, %27
  %29 = and i32 %2, 2
  %30 = icmp ne i32 %29, 0
  %31 = xor i1 %30, %28
  br i1 %31, label %32, label %33

32:                                               ; preds = %24
  store i32 %27, ptr addrspace(3) %14, align 4, !tbaa !3
  store i32 %26, ptr addrspace(3) %15, align 4, !tbaa !3
  br label %33

33:                                               ; preds = %32, %24
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %34 = and i32 %2, 3
  %35 = sub nsw i32 %13, %34
  %36 = getelementptr inbounds i32, ptr addrspace(3) @sort_bitonic.sorted, i32 %35
  %37 = load i32, ptr addrspace(3) %36, align 4, !tbaa !3
  %38 = getelementptr i8, ptr addrspace(3) %36, i32 16
  %39 = load i32, ptr addrspace(3) %38, align 4, !tbaa !3
  %40 = icmp sgt i32 %37, %39
  %41 = and i32 %35, 8
  %42 = icmp ne i32 %41, 0
  %43 = xor i1 %42, %40
  br i1 %43, label %44, label %45

44:                                               ; preds = %33
  store i32 %39, ptr addrspace(3) %36, align 4, !tbaa !3
  store i32 %37, ptr addrspace(3) %38, align 4, !tbaa !3
  br label %45

45:                                               ; preds = %44, %33
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %46 = load i32, ptr addrspace(3) %411, align 4, !tbaa !3
  %47 = load i32, ptr addrspace(3) %413, align 4, !tbaa !3
  %48 = icmp sgt i32 %46, %47
  %49 = and i32 %410, 8
  %50 = icmp ne i32 %49, 0
  %51 = xor i1 %50, %48
  br i1 %51, label %52, label %53

52:                                               ; preds = %45
  store i32 %47, ptr addrspace(3) %411, align 4, !tbaa !3
  store i32 %46, ptr addrspace(3) %413, align 4, !tbaa !3
  br label %53

53:                                               ; preds = %52, %45
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %54 = load <2 x i32>, ptr addrspace(3) %14, align 4, !tbaa !3
  %55 = extractelement <2 x i32> %54, i64 0
  %56 = extractelement <2 x i32> %54, i64 1
  %57 = icmp sgt i32 %55, %56
  %58 = and i32 %2, 4
  %59 = icmp ne i32 %58, 0
  %60 = xor i1 %59, %57
  br i1 %60, label %61, label %62

61:                                               ; preds = %53
  store i32 %56, ptr addrspace(3) %14, align 4, !tbaa !3
  store i32 %55, ptr addrspace(3) %15, align 4, !tbaa !3
  br label %62

62:                                               ; preds = %61, %53
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %63 = and i32 %2, 7
  %64 = sub nsw i32 %13, %63
  %65 = getelementptr inbounds i32, ptr addrspace(3) @sort_bitonic.sorted, i32 %64
  %66 = load i32, ptr addrspace(3) %65, align 4, !tbaa !3
  %67 = getelementptr i8, ptr addrspace(3) %65, i32 32
  %68 = load i32, ptr addrspace(3) %67, align 4, !tbaa !3
  %69 = icmp sgt i32 %66, %68
  %70 = and i32 %64, 16
  %71 = icmp ne i32 %70, 0
  %72 = xor i1 %71, %69
  br i1 %72, label %73, label %74

73:                                               ; preds = %62
  store i32 %68, ptr addrspace(3) %65, align 4, !tbaa !3
  store i32 %66, ptr addrspace(3) %67, align 4, !tbaa !3
  br label %74

74:                                               ; preds = %73, %62
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %75 = load i32, ptr addrspace(3) %36, align 4, !tbaa !3
  %76 = load i32, ptr addrspace(3) %38, align 4, !tbaa !3
  %77 = icmp sgt i32 %75, %76
  %78 = and i32 %35, 16
  %79 = icmp ne i32 %78, 0
  %80 = xor i1 %79, %77
  br i1 %80, label %81, label %82

81:                                               ; preds = %74
  store i32 %76, ptr addrspace(3) %36, align 4, !tbaa !3
  store i32 %75, ptr addrspace(3) %38, align 4, !tbaa !3
  br label %82

82:                                               ; preds = %81, %74
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %83 = load i32, ptr addrspace(3) %411, align 4, !tbaa !3
  %84 = load i32, ptr addrspace(3) %413, align 4, !tbaa !3
  %85 = icmp sgt i32 %83, %84
  %86 = and i32 %410, 16
  %87 = icmp ne i32 %86, 0
  %88 = xor i1 %87, %85
  br i1 %88, label %89, label %90

89:                                               ; preds = %82
  store i32 %84, ptr addrspace(3) %411, align 4, !tbaa !3
  store i32 %83, ptr addrspace(3) %413, align 4, !tbaa !3
  br label %90

90:                                               ; preds = %89, %82
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %91 = load <2 x i32>, ptr addrspace(3) %14, align 4, !tbaa !3
  %92 = extractelement <2 x i32> %91, i64 0
  %93 = extractelement <2 x i32> %91, i64 1
  %94 = icmp sgt i32 %92, %93
  %95 = and i32 %2, 8
  %96 = icmp ne i32 %95, 0
  %97 = xor i1 %96, %94
  br i1 %97, label %98, label %99

98:                                               ; preds = %90
  store i32 %93, ptr addrspace(3) %14, align 4, !tbaa !3
  store i32 %92, ptr addrspace(3) %15, align 4, !tbaa !3
  br label %99

99:                                               ; preds = %98, %90
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %100 = and i32 %2, 15
  %101 = sub nsw i32 %13, %100
  %102 = getelementptr inbounds i32, ptr addrspace(3) @sort_bitonic.sorted, i32 %101
  %103 = load i32, ptr addrspace(3) %102, align 4, !tbaa !3
  %104 = getelementptr i8, ptr addrspace(3) %102, i32 64
  %105 = load i32, ptr addrspace(3) %104, align 4, !tbaa !3
  %106 = icmp sgt i32 %103, %105
  %107 = and i32 %101, 32
  %108 = icmp ne i32 %107, 0
  %109 = xor i1 %108, %106
  br i1 %109, label %110, label %111

110:                                              ; preds = %99
  store i32 %105, ptr addrspace(3) %102, align 4, !tbaa !3
  store i32 %103, ptr addrspace(3) %104, align 4, !tbaa !3
  br label %111

111:                                              ; preds = %110, %99
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %112 = load i32, ptr addrspace(3) %65, align 4, !tbaa !3
  %113 = load i32, ptr addrspace(3) %67, align 4, !tbaa !3
  %114 = icmp sgt i32 %112, %113
  %115 = and i32 %64, 32
  %116 = icmp ne i32 %115, 0
  %117 = xor i1 %116, %114
  br i1 %117, label %118, label %119

118:                                              ; preds = %111
  store i32 %113, ptr addrspace(3) %65, align 4, !tbaa !3
  store i32 %112, ptr addrspace(3) %67, align 4, !tbaa !3
  br label %119

119:                                              ; preds = %118, %111
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %120 = load i32, ptr addrspace(3) %36, align 4, !tbaa !3
  %121 = load i32, ptr addrspace(3) %38, align 4, !tbaa !3
  %122 = icmp sgt i32 %120, %121
  %123 = and i32 %35, 32
  %124 = icmp ne i32 %123, 0
  %125 = xor i1 %124, %122
  br i1 %125, label %126, label %127

126:                                              ; preds = %119
  store i32 %121, ptr addrspace(3) %36, align 4, !tbaa !3
  store i32 %120, ptr addrspace(3) %38, align 4, !tbaa !3
  br label %127

127:                                              ; preds = %126, %119
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %128 = load i32, ptr addrspace(3) %411, align 4, !tbaa !3
  %129 = load i32, ptr addrspace(3) %413, align 4, !tbaa !3
  %130 = icmp sgt i32 %128, %129
  %131 = and i32 %410, 32
  %132 = icmp ne i32 %131, 0
  %133 = xor i1 %132, %130
  br i1 %133, label %134, label %135

134:                                              ; preds = %127
  store i32 %129, ptr addrspace(3) %411, align 4, !tbaa !3
  store i32 %128, ptr addrspace(3) %413, align 4, !tbaa !3
  br label %135

135:                                              ; preds = %134, %127
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %136 = load <2 x i32>, ptr addrspace(3) %14, align 4, !tbaa !3
  %137 = extractelement <2 x i32> %136, i64 0
  %138 = extractelement <2 x i32> %136, i64 1
  %139 = icmp sgt i32 %137, %138
  %140 = and i32 %2, 16
  %141 = icmp ne i32 %140, 0
  %142 = xor i1 %141, %139
  br i1 %142, label %143, label %144

143:                                              ; preds = %135
  store i32 %138, ptr addrspace(3) %14, align 4, !tbaa !3
  store i32 %137, ptr addrspace(3) %15, align 4, !tbaa !3
  br label %144

144:                                              ; preds = %143, %135
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %145 = and i32 %2, 31
  %146 = sub nsw i32 %13, %145
  %147 = getelementptr inbounds i32, ptr addrspace(3) @sort_bitonic.sorted, i32 %146
  %148 = load i32, ptr addrspace(3) %147, align 4, !tbaa !3
  %149 = getelementptr i8, ptr addrspace(3) %147, i32 128
  %150 = load i32, ptr addrspace(3) %149, align 4, !tbaa !3
  %151 = icmp sgt i32 %148, %150
  %152 = and i32 %146, 64
  %153 = icmp ne i32 %152, 0
  %154 = xor i1 %153, %151
  br i1 %154, label %155, label %156

155:                                              ; preds = %144
  store i32 %150, ptr addrspace(3) %147, align 4, !tbaa !3
  store i32 %148, ptr addrspace(3) %149, align 4, !tbaa !3
  br label %156

156:                                              ; preds = %155, %144
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %157 = load i32, ptr addrspace(3) %102, align 4, !tbaa !3
  %158 = load i32, ptr addrspace(3) %104, align 4, !tbaa !3
  %159 = icmp sgt i32 %157, %158
  %160 = and i32 %101, 64
  %161 = icmp ne i32 %160, 0
  %162 = xor i1 %161, %159
  br i1 %162, label %163, label %164

163:                                              ; preds = %156
  store i32 %158, ptr addrspace(3) %102, align 4, !tbaa !3
  store i32 %157, ptr addrspace(3) %104, align 4, !tbaa !3
  br label %164

164:                                              ; preds = %163, %156
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %165 = load i32, ptr addrspace(3) %65, align 4, !tbaa !3
  %166 = load i32, ptr addrspace(3) %67, align 4, !tbaa !3
  %167 = icmp sgt i32 %165, %166
  %168 = and i32 %64, 64
  %169 = icmp ne i32 %168, 0
  %170 = xor i1 %169, %167
  br i1 %170, label %171, label %172

171:                                              ; preds = %164
  store i32 %166, ptr addrspace(3) %65, align 4, !tbaa !3
  store i32 %165, ptr addrspace(3) %67, align 4, !tbaa !3
  br label %172

172:                                              ; preds = %171, %164
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %173 = load i32, ptr addrspace(3) %36, align 4, !tbaa !3
  %174 = load i32, ptr addrspace(3) %38, align 4, !tbaa !3
  %175 = icmp sgt i32 %173, %174
  %176 = and i32 %35, 64
  %177 = icmp ne i32 %176, 0
  %178 = xor i1 %177, %175
  br i1 %178, label %179, label %180

179:                                              ; preds = %172
  store i32 %174, ptr addrspace(3) %36, align 4, !tbaa !3
  store i32 %173, ptr addrspace(3) %38, align 4, !tbaa !3
  br label %180

180:                                              ; preds = %179, %172
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %181 = load i32, ptr addrspace(3) %411, align 4, !tbaa !3
  %182 = load i32, ptr addrspace(3) %413, align 4, !tbaa !3
  %183 = icmp sgt i32 %181, %182
  %184 = and i32 %410, 64
  %185 = icmp ne i32 %184, 0
  %186 = xor i1 %185, %183
  br i1 %186, label %187, label %188

187:                                              ; preds = %180
  store i32 %182, ptr addrspace(3) %411, align 4, !tbaa !3
  store i32 %181, ptr addrspace(3) %413, align 4, !tbaa !3
  br label %188

188:                                              ; preds = %187, %180
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %189 = load <2 x i32>, ptr addrspace(3) %14, align 4, !tbaa !3
  %190 = extractelement <2 x i32> %189, i64 0
  %191 = extractelement <2 x i32> %189, i64 1
  %192 = icmp sgt i32 %190, %191
  %193 = and i32 %2, 32
  %194 = icmp ne i32 %193, 0
  %195 = xor i1 %194, %192
  br i1 %195, label %196, label %197

196:                                              ; preds = %188
  store i32 %191, ptr addrspace(3) %14, align 4, !tbaa !3
  store i32 %190, ptr addrspace(3) %15, align 4, !tbaa !3
  br label %197

197:                                              ; preds = %196, %188
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %198 = and i32 %2, 63
  %199 = sub nsw i32 %13, %198
  %200 = getelementptr inbounds i32, ptr addrspace(3) @sort_bitonic.sorted, i32 %199
  %201 = load i32, ptr addrspace(3) %200, align 4, !tbaa !3
  %202 = getelementptr i8, ptr addrspace(3) %200, i32 256
  %203 = load i32, ptr addrspace(3) %202, align 4, !tbaa !3
  %204 = icmp sgt i32 %201, %203
  %205 = and i32 %199, 128
  %206 = icmp ne i32 %205, 0
  %207 = xor i1 %206, %204
  br i1 %207, label %208, label %209

208:                                              ; preds = %197
  store i32 %203, ptr addrspace(3) %200, align 4, !tbaa !3
  store i32 %201, ptr addrspace(3) %202, align 4, !tbaa !3
  br label %209

209:                                              ; preds = %208, %197
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %210 = load i32, ptr addrspace(3) %147, align 4, !tbaa !3
  %211 = load i32, ptr addrspace(3) %149, align 4, !tbaa !3
  %212 = icmp sgt i32 %210, %211
  %213 = and i32 %146, 128
  %214 = icmp ne i32 %213, 0
  %215 = xor i1 %214, %212
  br i1 %215, label %216, label %217

216:                                              ; preds = %209
  store i32 %211, ptr addrspace(3) %147, align 4, !tbaa !3
  store i32 %210, ptr addrspace(3) %149, align 4, !tbaa !3
  br label %217

217:                                              ; preds = %216, %209
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %218 = load i32, ptr addrspace(3) %102, align 4, !tbaa !3
  %219 = load i32, ptr addrspace(3) %104, align 4, !tbaa !3
  %220 = icmp sgt i32 %218, %219
  %221 = and i32 %101, 128
  %222 = icmp ne i32 %221, 0
  %223 = xor i1 %222, %220
  br i1 %223, label %224, label %225

224:                                              ; preds = %217
  store i32 %219, ptr addrspace(3) %102, align 4, !tbaa !3
  store i32 %218, ptr addrspace(3) %104, align 4, !tbaa !3
  br label %225

225:                                              ; preds = %224, %217
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %226 = load i32, ptr addrspace(3) %65, align 4, !tbaa !3
  %227 = load i32, ptr addrspace(3) %67, align 4, !tbaa !3
  %228 = icmp sgt i32 %226, %227
  %229 = and i32 %64, 128
  %230 = icmp ne i32 %229, 0
  %231 = xor i1 %230, %228
  br i1 %231, label %232, label %233

232:                                              ; preds = %225
  store i32 %227, ptr addrspace(3) %65, align 4, !tbaa !3
  store i32 %226, ptr addrspace(3) %67, align 4, !tbaa !3
  br label %233

233:                                              ; preds = %232, %225
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %234 = load i32, ptr addrspace(3) %36, align 4, !tbaa !3
  %235 = load i32, ptr addrspace(3) %38, align 4, !tbaa !3
  %236 = icmp sgt i32 %234, %235
  %237 = and i32 %35, 128
  %238 = icmp ne i32 %237, 0
  %239 = xor i1 %238, %236
  br i1 %239, label %240, label %241

240:                                              ; preds = %233
  store i32 %235, ptr addrspace(3) %36, align 4, !tbaa !3
  store i32 %234, ptr addrspace(3) %38, align 4, !tbaa !3
  br label %241

241:                                              ; preds = %240, %233
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %242 = load i32, ptr addrspace(3) %411, align 4, !tbaa !3
  %243 = load i32, ptr addrspace(3) %413, align 4, !tbaa !3
  %244 = icmp sgt i32 %242, %243
  %245 = and i32 %410, 128
  %246 = icmp ne i32 %245, 0
  %247 = xor i1 %246, %244
  br i1 %247, label %248, label %249

248:                                              ; preds = %241
  store i32 %243, ptr addrspace(3) %411, align 4, !tbaa !3
  store i32 %242, ptr addrspace(3) %413, align 4, !tbaa !3
  br label %249

249:                                              ; preds = %248, %241
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %250 = load <2 x i32>, ptr addrspace(3) %14, align 4, !tbaa !3
  %251 = extractelement <2 x i32> %250, i64 0
  %252 = extractelement <2 x i32> %250, i64 1
  %253 = icmp sgt i32 %251, %252
  %254 = and i32 %2, 64
  %255 = icmp ne i32 %254, 0
  %256 = xor i1 %255, %253
  br i1 %256, label %257, label %258

257:                                              ; preds = %249
  store i32 %252, ptr addrspace(3) %14, align 4, !tbaa !3
  store i32 %251, ptr addrspace(3) %15, align 4, !tbaa !3
  br label %258

258:                                              ; preds = %257, %249
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %259 = and i32 %2, 127
  %260 = sub nsw i32 %13, %259
  %261 = getelementptr inbounds i32, ptr addrspace(3) @sort_bitonic.sorted, i32 %260
  %262 = load i32, ptr addrspace(3) %261, align 4, !tbaa !3
  %263 = getelementptr i8, ptr addrspace(3) %261, i32 512
  %264 = load i32, ptr addrspace(3) %263, align 4, !tbaa !3
  %265 = icmp sgt i32 %262, %264
  %266 = and i32 %260, 256
  %267 = icmp ne i32 %266, 0
  %268 = xor i1 %267, %265
  br i1 %268, label %269, label %270

269:                                              ; preds = %258
  store i32 %264, ptr addrspace(3) %261, align 4, !tbaa !3
  store i32 %262, ptr addrspace(3) %263, align 4, !tbaa !3
  br label %270

270:                                              ; preds = %269, %258
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %271 = load i32, ptr addrspace(3) %200, align 4, !tbaa !3
  %272 = load i32, ptr addrspace(3) %202, align 4, !tbaa !3
  %273 = icmp sgt i32 %271, %272
  %274 = and i32 %199, 256
  %275 = icmp ne i32 %274, 0
  %276 = xor i1 %275, %273
  br i1 %276, label %277, label %278

277:                                              ; preds = %270
  store i32 %272, ptr addrspace(3) %200, align 4, !tbaa !3
  store i32 %271, ptr addrspace(3) %202, align 4, !tbaa !3
  br label %278

278:                                              ; preds = %277, %270
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %279 = load i32, ptr addrspace(3) %147, align 4, !tbaa !3
  %280 = load i32, ptr addrspace(3) %149, align 4, !tbaa !3
  %281 = icmp sgt i32 %279, %280
  %282 = and i32 %146, 256
  %283 = icmp ne i32 %282, 0
  %284 = xor i1 %283, %281
  br i1 %284, label %285, label %286

285:                                              ; preds = %278
  store i32 %280, ptr addrspace(3) %147, align 4, !tbaa !3
  store i32 %279, ptr addrspace(3) %149, align 4, !tbaa !3
  br label %286

286:                                              ; preds = %285, %278
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %287 = load i32, ptr addrspace(3) %102, align 4, !tbaa !3
  %288 = load i32, ptr addrspace(3) %104, align 4, !tbaa !3
  %289 = icmp sgt i32 %287, %288
  %290 = and i32 %101, 256
  %291 = icmp ne i32 %290, 0
  %292 = xor i1 %291, %289
  br i1 %292, label %293, label %294

293:                                              ; preds = %286
  store i32 %288, ptr addrspace(3) %102, align 4, !tbaa !3
  store i32 %287, ptr addrspace(3) %104, align 4, !tbaa !3
  br label %294

294:                                              ; preds = %293, %286
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %295 = load i32, ptr addrspace(3) %65, align 4, !tbaa !3
  %296 = load i32, ptr addrspace(3) %67, align 4, !tbaa !3
  %297 = icmp sgt i32 %295, %296
  %298 = and i32 %64, 256
  %299 = icmp ne i32 %298, 0
  %300 = xor i1 %299, %297
  br i1 %300, label %301, label %302

301:                                              ; preds = %294
  store i32 %296, ptr addrspace(3) %65, align 4, !tbaa !3
  store i32 %295, ptr addrspace(3) %67, align 4, !tbaa !3
  br label %302

302:                                              ; preds = %301, %294
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %303 = load i32, ptr addrspace(3) %36, align 4, !tbaa !3
  %304 = load i32, ptr addrspace(3) %38, align 4, !tbaa !3
  %305 = icmp sgt i32 %303, %304
  %306 = and i32 %35, 256
  %307 = icmp ne i32 %306, 0
  %308 = xor i1 %307, %305
  br i1 %308, label %309, label %310

309:                                              ; preds = %302
  store i32 %304, ptr addrspace(3) %36, align 4, !tbaa !3
  store i32 %303, ptr addrspace(3) %38, align 4, !tbaa !3
  br label %310

310:                                              ; preds = %309, %302
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %311 = load i32, ptr addrspace(3) %411, align 4, !tbaa !3
  %312 = load i32, ptr addrspace(3) %413, align 4, !tbaa !3
  %313 = icmp sgt i32 %311, %312
  %314 = and i32 %410, 256
  %315 = icmp ne i32 %314, 0
  %316 = xor i1 %315, %313
  br i1 %316, label %317, label %318

317:                                              ; preds = %310
  store i32 %312, ptr addrspace(3) %411, align 4, !tbaa !3
  store i32 %311, ptr addrspace(3) %413, align 4, !tbaa !3
  br label %318

318:                                              ; preds = %317, %310
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %319 = load <2 x i32>, ptr addrspace(3) %14, align 4, !tbaa !3
  %320 = extractelement <2 x i32> %319, i64 0
  %321 = extractelement <2 x i32> %319, i64 1
  %322 = icmp sgt i32 %320, %321
  %323 = and i32 %2, 128
  %324 = icmp ne i32 %323, 0
  %325 = xor i1 %324, %322
  br i1 %325, label %326, label %327

326:                                              ; preds = %318
  store i32 %321, ptr addrspace(3) %14, align 4, !tbaa !3
  store i32 %320, ptr addrspace(3) %15, align 4, !tbaa !3
  br label %327

327:                                              ; preds = %326, %318
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %328 = and i32 %2, 255
  %329 = sub nsw i32 %13, %328
  %330 = getelementptr inbounds i32, ptr addrspace(3) @sort_bitonic.sorted, i32 %329
  %331 = load i32, ptr addrspace(3) %330, align 4, !tbaa !3
  %332 = getelementptr i8, ptr addrspace(3) %330, i32 1024
  %333 = load i32, ptr addrspace(3) %332, align 4, !tbaa !3
  %334 = icmp sgt i32 %331, %333
  %335 = and i32 %329, 512
  %336 = icmp ne i32 %335, 0
  %337 = xor i1 %336, %334
  br i1 %337, label %338, label %339

338:                                              ; preds = %327
  store i32 %333, ptr addrspace(3) %330, align 4, !tbaa !3
  store i32 %331, ptr addrspace(3) %332, align 4, !tbaa !3
  br label %339

339:                                              ; preds = %338, %327
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %340 = load i32, ptr addrspace(3) %261, align 4, !tbaa !3
  %341 = load i32, ptr addrspace(3) %263, align 4, !tbaa !3
  %342 = icmp sgt i32 %340, %341
  %343 = and i32 %260, 512
  %344 = icmp ne i32 %343, 0
  %345 = xor i1 %344, %342
  br i1 %345, label %346, label %347

346:                                              ; preds = %339
  store i32 %341, ptr addrspace(3) %261, align 4, !tbaa !3
  store i32 %340, ptr addrspace(3) %263, align 4, !tbaa !3
  br label %347

347:                                              ; preds = %346, %339
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %348 = load i32, ptr addrspace(3) %200, align 4, !tbaa !3
  %349 = load i32, ptr addrspace(3) %202, align 4, !tbaa !3
  %350 = icmp sgt i32 %348, %349
  %351 = and i32 %199, 512
  %352 = icmp ne i32 %351, 0
  %353 = xor i1 %352, %350
  br i1 %353, label %354, label %355

354:                                              ; preds = %347
  store i32 %349, ptr addrspace(3) %200, align 4, !tbaa !3
  store i32 %348, ptr addrspace(3) %202, align 4, !tbaa !3
  br label %355

355:                                              ; preds = %354, %347
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %356 = load i32, ptr addrspace(3) %147, align 4, !tbaa !3
  %357 = load i32, ptr addrspace(3) %149, align 4, !tbaa !3
  %358 = icmp sgt i32 %356, %357
  %359 = and i32 %146, 512
  %360 = icmp ne i32 %359, 0
  %361 = xor i1 %360, %358
  br i1 %361, label %362, label %363

362:                                              ; preds = %355
  store i32 %357, ptr addrspace(3) %147, align 4, !tbaa !3
  store i32 %356, ptr addrspace(3) %149, align 4, !tbaa !3
  br label %363

363:                                              ; preds = %362, %355
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %364 = load i32, ptr addrspace(3) %102, align 4, !tbaa !3
  %365 = load i32, ptr addrspace(3) %104, align 4, !tbaa !3
  %366 = icmp sgt i32 %364, %365
  %367 = and i32 %101, 512
  %368 = icmp ne i32 %367, 0
  %369 = xor i1 %368, %366
  br i1 %369, label %370, label %371

370:                                              ; preds = %363
  store i32 %365, ptr addrspace(3) %102, align 4, !tbaa !3
  store i32 %364, ptr addrspace(3) %104, align 4, !tbaa !3
  br label %371

371:                                              ; preds = %370, %363
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %372 = load i32, ptr addrspace(3) %65, align 4, !tbaa !3
  %373 = load i32, ptr addrspace(3) %67, align 4, !tbaa !3
  %374 = icmp sgt i32 %372, %373
  %375 = and i32 %64, 512
  %376 = icmp ne i32 %375, 0
  %377 = xor i1 %376, %374
  br i1 %377, label %378, label %379

378:                                              ; preds = %371
  store i32 %373, ptr addrspace(3) %65, align 4, !tbaa !3
  store i32 %372, ptr addrspace(3) %67, align 4, !tbaa !3
  br label %379

379:                                              ; preds = %378, %371
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %380 = load i32, ptr addrspace(3) %36, align 4, !tbaa !3
  %381 = load i32, ptr addrspace(3) %38, align 4, !tbaa !3
  %382 = icmp sgt i32 %380, %381
  %383 = and i32 %35, 512
  %384 = icmp ne i32 %383, 0
  %385 = xor i1 %384, %382
  br i1 %385, label %386, label %387

386:                                              ; preds = %379
  store i32 %381, ptr addrspace(3) %36, align 4, !tbaa !3
  store i32 %380, ptr addrspace(3) %38, align 4, !tbaa !3
  br label %387

387:                                              ; preds = %386, %379
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %388 = load i32, ptr addrspace(3) %411, align 4, !tbaa !3
  %389 = load i32, ptr addrspace(3) %413, align 4, !tbaa !3
  %390 = icmp sgt i32 %388, %389
  %391 = and i32 %410, 512
  %392 = icmp ne i32 %391, 0
  %393 = xor i1 %392, %390
  br i1 %393, label %394, label %395

394:                                              ; preds = %387
  store i32 %389, ptr addrspace(3) %411, align 4, !tbaa !3
  store i32 %388, ptr addrspace(3) %413, align 4, !tbaa !3
  br label %395

395:                                              ; preds = %394, %387
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %396 = load <2 x i32>, ptr addrspace(3) %14, align 4, !tbaa !3
  %397 = extractelement <2 x i32> %396, i64 0
  %398 = extractelement <2 x i32> %396, i64 1
  %399 = icmp sgt i32 %397, %398
  %400 = and i32 %2, 256
  %401 = icmp ne i32 %400, 0
  %402 = xor i1 %401, %399
  br i1 %402, label %403, label %404

403:                                              ; preds = %395
  store i32 %398, ptr addrspace(3) %14, align 4, !tbaa !3
  store i32 %397, ptr addrspace(3) %15, align 4, !tbaa !3
  br label %404

404:                                              ; preds = %403, %395
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %405 = load i32, ptr addrspace(3) %9, align 4, !tbaa !3
  store i32 %405, ptr addrspace(1) %7, align 4, !tbaa !3
  %406 = load i32, ptr addrspace(3) %12, align 4, !tbaa !3
  store i32 %406, ptr addrspace(1) %10, align 4, !tbaa !3
  ret void

407:                                              ; preds = %1
  store i32 %18, ptr addrspace(3) %14, align 4, !tbaa !3
  store i32 %17, ptr addrspace(3) %15, align 4, !tbaa !3
  br label %408

408:                                              ; preds = %407, %1
  fence syncscope("workgroup") release
  tail call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %409 = and i32 %2, 1
  %410 = sub nsw i32 %13, %409
  %411 = getelementptr inbounds i32, ptr addrspace(3) @sort_bitonic.sorted, i32 %410
  %412 = load i32, ptr addrspace(3) %411, align 4, !tbaa !3
  %413 = getelementptr i8, ptr addrspace(3) %411, i32 8
  %414 = load i32, ptr addrspace(3) %413, align 4, !tbaa !3
  %415 = icmp sgt i32 %412, %414
  %416 = and i32 %410, 4
  %417 = icmp ne i32 %416, 0
  %418 = xor i1 %417, %415
  br i1 %418, label %23, label %24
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
