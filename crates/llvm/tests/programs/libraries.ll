; Functions of OpenCL and of AMD's device libraries. Each of two lanes writes a row.
; not for llc
; lanes: 2
; expect: 0 2 1 1 0 5.0 0.5 21 -3 4
; expect: 1 2 1 1 1 5.0 0.5 21 -3 4
; expect: 2
declare i64 @_Z13get_global_idj(i32)
declare i64 @__ockl_get_local_size(i32)
declare i64 @_Z14get_num_groupsj(i32)
declare i64 @_Z15get_global_sizej(i32)
declare i64 @__ockl_get_local_linear_id()
declare float @__ocml_hypot_f32(float, float)
declare float @_Z5rsqrtf(float)
declare i32 @__ockl_wfred_add_i32(i32)
declare i32 @_Z3minii(i32, i32)
declare i32 @_Z3minjj(i32, i32)
declare i32 @_Z10atomic_incPU3AS1Vj(ptr addrspace(1))
declare void @_Z7barrierj(i32)

define amdgpu_kernel void @main(ptr addrspace(1) %out, i32 %one) {
  %id = call i64 @_Z13get_global_idj(i32 0)
  %size = call i64 @__ockl_get_local_size(i32 0)
  %groups = call i64 @_Z14get_num_groupsj(i32 0)
  %height = call i64 @_Z15get_global_sizej(i32 %one)
  %linear = call i64 @__ockl_get_local_linear_id()
  %l0 = insertelement <5 x i64> poison, i64 %id, i32 0
  %l1 = insertelement <5 x i64> %l0, i64 %size, i32 1
  %l2 = insertelement <5 x i64> %l1, i64 %groups, i32 2
  %l3 = insertelement <5 x i64> %l2, i64 %height, i32 3
  %l4 = insertelement <5 x i64> %l3, i64 %linear, i32 4
  %launch = trunc <5 x i64> %l4 to <5 x i32>
  %row = getelementptr [10 x i32], ptr addrspace(1) %out, i64 %id
  store <5 x i32> %launch, ptr addrspace(1) %row, align 4

  %four = shl i32 %one, 2
  %side = sitofp i32 %four to float
  %length = call float @__ocml_hypot_f32(float 3.0, float %side)
  %root = call float @_Z5rsqrtf(float %side)
  %lane = trunc i64 %id to i32
  %own = add i32 %lane, 10
  %total = call i32 @__ockl_wfred_add_i32(i32 %own)
  %signed = call i32 @_Z3minii(i32 -3, i32 %four)
  %unsigned = call i32 @_Z3minjj(i32 -3, i32 %four)
  %s0 = insertvalue { float, float, i32, i32, i32 } poison, float %length, 0
  %s1 = insertvalue { float, float, i32, i32, i32 } %s0, float %root, 1
  %s2 = insertvalue { float, float, i32, i32, i32 } %s1, i32 %total, 2
  %s3 = insertvalue { float, float, i32, i32, i32 } %s2, i32 %signed, 3
  %s4 = insertvalue { float, float, i32, i32, i32 } %s3, i32 %unsigned, 4
  %rest = getelementptr i32, ptr addrspace(1) %row, i32 5
  store { float, float, i32, i32, i32 } %s4, ptr addrspace(1) %rest

  call void @_Z7barrierj(i32 1)
  %counter = getelementptr i32, ptr addrspace(1) %out, i32 20
  %ticket = call i32 @_Z10atomic_incPU3AS1Vj(ptr addrspace(1) %counter)
  ret void
}
