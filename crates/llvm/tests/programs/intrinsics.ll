; Intrinsics that are expanded here rather than handed to the back end.
define amdgpu_kernel void @main(ptr addrspace(1) %out, i32 %one) {
  %unit = sitofp i32 %one to float
  %nearly.two = fmul float %unit, 0x3FFFFFFFE0000000
  %huge = fmul float %unit, -1.0e10
  %halves = call <2 x half> @llvm.amdgcn.cvt.pkrtz(float %nearly.two, float %huge)
  store <2 x half> %halves, ptr addrspace(1) %out ; expect: 0xfbff3fff

  ; Rounding to float first would land on a tie, and then go down.
  %wide = fpext float %unit to double
  %above.tie = fmul double %wide, 0x3FF0100000000001
  %brain = fptrunc double %above.tie to bfloat
  %brain.bits = bitcast bfloat %brain to i16
  %a = zext i16 %brain.bits to i32
  call void @put(ptr addrspace(1) %out, i32 1, i32 %a) ; expect: 0x3f81

  %six = fmul float %unit, 6.0
  %parts = call { float, i32 } @llvm.frexp.f32.i32(float %six)
  %significand = extractvalue { float, i32 } %parts, 0
  %b = extractvalue { float, i32 } %parts, 1
  call void @put(ptr addrspace(1) %out, i32 2, i32 %b) ; expect: 3
  %cube = call float @llvm.powi.f32.i32(float %significand, i32 3)
  %scaled = call float @llvm.ldexp.f32.i32(float %cube, i32 6)
  %third = fdiv float %scaled, %six, !fpmath !0
  %rounded = call i32 @llvm.lrint.i32.f32(float %scaled)
  call void @put(ptr addrspace(1) %out, i32 3, i32 %rounded) ; expect: 27
  %hundreds = fmul float %third, 100.0
  %c = call i32 @llvm.lround.i32.f32(float %hundreds)
  call void @put(ptr addrspace(1) %out, i32 4, i32 %c) ; expect: 450

  %bytes = mul i32 %one, u0x80ff0102
  %d = call i32 @llvm.amdgcn.udot4(i32 %bytes, i32 %bytes, i32 1, i1 false)
  call void @put(ptr addrspace(1) %out, i32 5, i32 %d) ; expect: 81415
  %e = call i32 @llvm.amdgcn.sdot4(i32 %bytes, i32 %bytes, i32 2147483640, i1 true)
  call void @put(ptr addrspace(1) %out, i32 6, i32 %e) ; expect: 2147483647
  %f = call i32 @llvm.amdgcn.sdot8(i32 %bytes, i32 u0x11111111, i32 0, i1 false)
  call void @put(ptr addrspace(1) %out, i32 7, i32 %f) ; expect: -7
  %g = call i32 @llvm.amdgcn.sad.u8(i32 %bytes, i32 u0x01010101, i32 1000)
  call void @put(ptr addrspace(1) %out, i32 8, i32 %g) ; expect: 1382
  %h = call i32 @llvm.amdgcn.mul.i24(i32 %bytes, i32 2)
  call void @put(ptr addrspace(1) %out, i32 9, i32 %h) ; expect: 0xfffe0204
  %i = call i32 @llvm.amdgcn.alignbyte(i32 %bytes, i32 0, i32 %one)
  call void @put(ptr addrspace(1) %out, i32 10, i32 %i) ; expect: 0x02000000
  %j = call i32 @llvm.amdgcn.sffbh.i32(i32 %h)
  call void @put(ptr addrspace(1) %out, i32 11, i32 %j) ; expect: 15
  %long = zext i32 %bytes to i48
  %swapped = call i48 @llvm.bswap.i48(i48 %long)
  %last = getelementptr i32, ptr addrspace(1) %out, i32 12
  store i48 %swapped, ptr addrspace(1) %last, align 4 ; expect: 0xff800000 0x0201
  %signalling.bits = add i32 %one, u0x7f800000
  %signalling = bitcast i32 %signalling.bits to float
  %number = call float @llvm.maximumnum.f32(float %signalling, float %six)
  %k = bitcast float %number to i32
  call void @put(ptr addrspace(1) %out, i32 14, i32 %k) ; expect: 6.0
  ret void
}

!0 = !{float 2.5}

define internal void @put(ptr addrspace(1) %out, i32 %index, i32 %word) alwaysinline {
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %index
  store i32 %word, ptr addrspace(1) %slot
  ret void
}
