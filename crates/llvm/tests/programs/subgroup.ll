; Each of four lanes writes a row of what it sees of the others.
; lanes: 4
; expect: 0 10 11 10 12 0 40 13
; expect: 1 10 10 10 12 0 40 13
; expect: 2 10 13 10 77 1 10 13
; expect: 3 10 12 10 12 1 11 13
define amdgpu_kernel void @main(ptr addrspace(1) %out, i32 %one) {
  %low = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %lane = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %low)
  %own = add i32 %lane, 10
  %odd = trunc i32 %lane to i1
  %mask = call i64 @llvm.amdgcn.ballot.i64(i1 %odd)
  %ballot = trunc i64 %mask to i32
  %partner = xor i32 %lane, %one
  %address = shl i32 %partner, 2
  %fetched = call i32 @llvm.amdgcn.ds.bpermute(i32 %address, i32 %own)
  %first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %own)
  %third = call i32 @llvm.amdgcn.readlane.i32(i32 %own, i32 2)
  %written = call i32 @llvm.amdgcn.writelane.i32(i32 77, i32 2, i32 %third)
  %odd.below = call i32 @llvm.amdgcn.mbcnt.lo(i32 %ballot, i32 0)
  ; row_shr:2
  %shifted = call i32 @llvm.amdgcn.update.dpp.i32(i32 40, i32 %own, i32 274, i32 15, i32 15, i1 false)
  %most = call i32 @llvm.amdgcn.wave.reduce.umax.i32(i32 %own, i32 0)
  %r0 = insertelement <8 x i32> poison, i32 %lane, i32 0
  %r1 = insertelement <8 x i32> %r0, i32 %ballot, i32 1
  %r2 = insertelement <8 x i32> %r1, i32 %fetched, i32 2
  %r3 = insertelement <8 x i32> %r2, i32 %first, i32 3
  %r4 = insertelement <8 x i32> %r3, i32 %written, i32 4
  %r5 = insertelement <8 x i32> %r4, i32 %odd.below, i32 5
  %r6 = insertelement <8 x i32> %r5, i32 %shifted, i32 6
  %r7 = insertelement <8 x i32> %r6, i32 %most, i32 7
  %row = getelementptr <8 x i32>, ptr addrspace(1) %out, i32 %lane
  store <8 x i32> %r7, ptr addrspace(1) %row
  ret void
}
