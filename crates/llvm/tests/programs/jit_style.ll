; As a JIT prints it: typed pointers, no declarations, loose suffixes, an accumulator in an alloca,
; LDS behind a cast, and empty blocks.
; not for llc
; lanes: 4
; expect: 15.0 15.0 15.0 15.0
@tile = internal unnamed_addr addrspace(3) global [4 x float] undef, align 16
define amdgpu_kernel void @main(float* noalias align 32 %data0, i32 %data1) #0
{
  %sum = alloca [1 x float]
  %tile = addrspacecast [4 x float] addrspace(3)* @tile to [4 x float]*
  %id = tail call i32 @llvm.amdgcn.workitem.id.x();
  %number = sitofp i32 %id to float
  %power = call float @llvm.exp2.float(float %number)
  %mine = getelementptr inbounds float, float* %tile, i32 %id
  store float %power, float* %mine
  fence syncscope("workgroup") release
tail call void @llvm.amdgcn.s.barrier()
fence syncscope("workgroup") acquire
  store float 0.0, float* %sum
  br label %loop_entry_0
loop_entry_0:
  br label %loop_latch_0
loop_latch_0:
  %i = phi i32 [ 0, %loop_entry_0 ], [ %iphi, %loop_footer_0 ]
  %iphi = add i32 %i, 1
  %icmp = icmp ult i32 %i, 4
  br i1 %icmp, label %loop_body_0, label %loop_exit_0
loop_body_0:
  %theirs = getelementptr inbounds float, float* %tile, i32 %i
  %term = load float, float* %theirs
  %old = load float, float* %sum
  %new = fadd nsz arcp contract afn float %old, %term
  store float %new, float* %sum
  br label %loop_footer_0
loop_footer_0:
  br label %loop_latch_0
loop_exit_0:
  %total = load float, float* %sum
  %slot = getelementptr inbounds float, float* %data0, i32 %id
  store float %total, float* %slot
  ret void
}
attributes #0 = { alwaysinline nounwind "no-builtins" "amdgpu-flat-work-group-size"="1,4" }
