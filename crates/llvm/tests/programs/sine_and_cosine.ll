; In either order, a sine and a cosine of one angle share its reduction. LLVM has none for `double`.
; not for llc
; expect: -841 540 -852 523
define amdgpu_kernel void @main(ptr addrspace(1) %out, i32 %one) {
  %positive = sitofp i32 %one to float
  %small = fneg float %positive
  %sin = call float @llvm.sin.f32(float %small)
  %cos = call float @llvm.cos.f32(float %small)
  %wide = sitofp i32 %one to double
  %huge = fmul double %wide, 1.0e22
  %wide.cos = call double @llvm.cos.f64(double %huge)
  %wide.sin = call double @llvm.sin.f64(double %huge)
  %narrow.cos = fptrunc double %wide.cos to float
  %narrow.sin = fptrunc double %wide.sin to float
  %a = insertelement <4 x float> poison, float %sin, i32 0
  %b = insertelement <4 x float> %a, float %cos, i32 1
  %c = insertelement <4 x float> %b, float %narrow.sin, i32 2
  %d = insertelement <4 x float> %c, float %narrow.cos, i32 3
  %thousandths = fmul <4 x float> %d, splat (float 1000.0)
  %whole = fptosi <4 x float> %thousandths to <4 x i32>
  store <4 x i32> %whole, ptr addrspace(1) %out
  ret void
}
