//! What a launch gives a kernel: buffers, scalars, the shapes of tensors, and its place in the grid.

use cranelift_amdgpu::cranelift_codegen::ir::{self, InstBuilder, MemFlagsData, Opcode, Value};
use cranelift_amdgpu::{Argument, Axis, GpuBuilder, GpuOp, Stream, Variable};
use cubecl_core::ir::dialect::general::*;
use cubecl_core::ir::{AddressSpace, Builtin};
use cubecl_server::kernel::BufferIOAttr;
use pliron::r#type::Typed;
use rustc_hash::FxHashMap;

use super::memory::Pointer;
use super::numbers::{Number, as_number};
use super::types::{Scalar, Type};
use super::{Item, Op, Result, Table, Walk, refuse};

const AXES: [Axis; 3] = [Axis::X, Axis::Y, Axis::Z];

/// A buffer, and what the kernel does with it.
#[derive(Clone, Copy, Default)]
pub(super) struct Binding {
    element_bytes: u64,
    is_read: bool,
    is_written: bool,
    /// Whether the result of an atomic on it is used, by which cubes may take turns.
    pub synchronises: bool,
}

impl Binding {
    pub fn io(&self) -> BufferIOAttr {
        match (self.is_read, self.is_written) {
            (true, true) => BufferIOAttr::ReadWrite,
            (true, false) => BufferIOAttr::ReadOnly,
            (false, true) => BufferIOAttr::WriteOnly,
            (false, false) => BufferIOAttr::Dead,
        }
    }
}

/// CubeCL promises that a buffer which is written is bound only once. But where cubes take turns,
/// what others write changes under a kernel, as it would not under `noalias`.
pub(super) fn arguments(bindings: &[Binding]) -> impl Iterator<Item = Argument> {
    let takes_turns = bindings.iter().any(|binding| binding.synchronises);
    bindings.iter().map(move |binding| {
        let pointer =
            Argument::pointer().with_align(1 << binding.element_bytes.trailing_zeros().min(4));
        match binding {
            _ if binding.synchronises || takes_turns && binding.is_written => pointer,
            _ if binding.is_written => pointer.with_noalias(),
            _ => pointer.with_noalias().with_readonly(),
        }
    })
}

/// A value that is the same wherever it is computed.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Fact {
    Constant(ir::Type, u64),
    Builtin(Builtin),
    /// What lies at this offset in the launch's scalars and metadata.
    Info(ir::Type, usize),
}

/// The facts that have been computed in the regions around the walk.
#[derive(Default)]
pub(super) struct Known {
    values: FxHashMap<Fact, Value>,
    in_order: Vec<Fact>,
}

impl Known {
    pub fn count(&self) -> usize {
        self.in_order.len()
    }

    pub fn truncate(&mut self, count: usize) {
        self.in_order.drain(count..).for_each(|fact| _ = self.values.remove(&fact));
    }
}

pub(super) fn register(table: &mut Table) {
    table.pure::<ReadBuiltinOp>(|walk, op| {
        let builtin = walk.as_kind::<ReadBuiltinOp>(op).builtin(walk.context).0;
        let (number, shape) = (walk.builtin(builtin)?, walk.result_shape(op)?);
        walk.cast(number, shape.scalar)?.done()
    });
    table.pure::<ReadScalarOp>(|walk, op| {
        let (ty, shape) = (walk.result_type(op), walk.result_shape(op)?);
        let group =
            walk.kernel.info.scalars.iter().find(|group| group.ty.to_type(walk.context) == ty);
        let Some(group) = group else {
            return refuse("a scalar is read that the launch doesn't pass");
        };
        walk.info(shape.scalar, group.offset + (walk.constant_index(op)? * shape.bytes()) as usize)
            .done()
    });
    table.pure::<BufferLenOp>(|walk, op| {
        walk.buffer_length(walk.constant_index(op)? as usize).done()
    });
    table.pure::<ShapeOp>(|walk, op| {
        walk.dimension(op, walk.kernel.info.shape_offset_index(walk.constant_index(op)? as usize))
    });
    table.pure::<StrideOp>(|walk, op| {
        walk.dimension(op, walk.kernel.info.stride_offset_index(walk.constant_index(op)? as usize))
    });
    table.effect::<CommentOp>(|_, _| Ok(None));
    table.effect::<PrintfOp>(|walk, op| {
        let format = String::from(walk.as_kind::<PrintfOp>(op).format_string(walk.context).clone());
        let numbers = walk.operands(op)?.into_iter().map(as_number).collect::<Result<Vec<_>>>()?;
        walk.print(&format, &numbers).map(|()| None)
    });
}

impl Walk<'_> {
    pub(super) fn once(&mut self, fact: Fact, compute: impl FnOnce(&mut Self) -> Value) -> Value {
        if let Some(&value) = self.known.values.get(&fact) {
            return value;
        }
        let value = compute(self);
        self.known.values.insert(fact, value);
        self.known.in_order.push(fact);
        value
    }

    pub(super) fn bind(&mut self, buffer: pliron::value::Value, address: Value) -> Result<()> {
        let (space, array) = self.target_of(buffer.get_type(self.context))?;
        let Type::Array { element, .. } = self.type_of(array)? else {
            return refuse("an argument is no buffer");
        };
        let element_bytes = self.size_of(element)?;
        self.bindings.push(Binding { element_bytes, ..Binding::default() });
        self.items.insert(buffer, Item::Pointer(Pointer::new(space, address)));
        Ok(())
    }

    pub(super) fn binding(&mut self, pointer: Pointer) -> Option<&mut Binding> {
        if let AddressSpace::Global(index) = pointer.space {
            self.bindings.get_mut(index)
        } else {
            None
        }
    }

    pub(super) fn note_read(&mut self, pointer: Pointer) {
        self.binding(pointer).into_iter().for_each(|binding| binding.is_read = true);
    }

    pub(super) fn note_write(&mut self, pointer: Pointer) {
        self.binding(pointer).into_iter().for_each(|binding| binding.is_written = true);
    }

    fn info(&mut self, scalar: Scalar, offset: usize) -> Number {
        let value = self.once(Fact::Info(scalar.ty(), offset), |walk| {
            let flags = MemFlagsData::trusted().with_readonly().with_can_move();
            walk.builder.ins().load(scalar.ty(), flags, walk.info, offset as i32)
        });
        Number::whole(scalar.by(1), value)
    }

    fn metadata(&mut self, index: usize) -> Number {
        let start = self.kernel.info.sized_meta.map_or(0, |field| field.offset);
        self.info(self.index(), start + index * self.index().ty().bytes() as usize)
    }

    fn buffer_length(&mut self, buffer: usize) -> Number {
        self.metadata(self.kernel.info.buffer_len_index(buffer))
    }

    /// In elements of this size, which a reinterpreted buffer has.
    pub(super) fn buffer_length_in(&mut self, buffer: usize, size: u64) -> Result<Number> {
        let Some(&Binding { element_bytes, .. }) = self.bindings.get(buffer) else {
            return refuse(format!("there is no buffer {buffer}"));
        };
        let length = self.buffer_length(buffer);
        let (opcode, ratio) = if size > element_bytes {
            (Opcode::Udiv, size / element_bytes)
        } else {
            (Opcode::Imul, element_bytes / size)
        };
        Ok(self.integer(opcode, length, Number::constant(length.shape, ratio)))
    }

    /// The metadata at `index` says where a tensor's shape or strides start.
    fn dimension(&mut self, op: Op, index: usize) -> Result<Option<Item>> {
        let (axis, start, ty) = (self.number(op, 0)?, self.metadata(index), self.index().ty());
        let [axis, start] = [axis, start].map(|it| self.cast(it, Scalar::Unsigned(ir::types::I64)));
        let (axis, start) = (axis?, start?);
        let position = self.integer(Opcode::Iadd, start, axis);
        let bytes = self.integer(
            Opcode::Imul,
            position,
            Number::constant(position.shape, ty.bytes().into()),
        );
        let bytes = self.value(bytes);
        let address = self.builder.ins().iadd(self.info, bytes);
        let offset = self.kernel.info.dynamic_meta_offset as i32;
        Number::whole(
            self.index().by(1),
            self.builder.ins().load(ty, MemFlagsData::trusted().with_readonly(), address, offset),
        )
        .done()
    }

    pub(super) fn builtin(&mut self, builtin: Builtin) -> Result<Number> {
        use Builtin::*;
        let size = self.kernel.settings.cube_dim;
        let (size, word) = ([size.x, size.y, size.z], Scalar::U32.by(1));
        let constant = |value: u32| Number::constant(word, value.into());
        let axis = |first: Builtin| builtin as usize - first as usize;
        let mut input = |op| {
            Number::whole(word, self.once(Fact::Builtin(builtin), |walk| walk.builder.gpu(op, &[])))
        };
        Ok(match builtin {
            CubeDim => constant(size.iter().product()),
            CubeDimX | CubeDimY | CubeDimZ => constant(size[axis(CubeDimX)]),
            PlaneDim => constant(self.target.wave_size()),
            CubePosCluster | CubePosClusterX | CubePosClusterY | CubePosClusterZ => constant(0),
            CubeClusterDim | CubeClusterDimX | CubeClusterDimY | CubeClusterDimZ => constant(1),
            UnitPosX | UnitPosY | UnitPosZ if size[axis(UnitPosX)] == 1 => constant(0),
            UnitPosX | UnitPosY | UnitPosZ => input(GpuOp::WorkitemId(AXES[axis(UnitPosX)])),
            CubePosX | CubePosY | CubePosZ => input(GpuOp::WorkgroupId(AXES[axis(CubePosX)])),
            CubeCountX | CubeCountY | CubeCountZ => {
                input(GpuOp::WorkgroupCount(AXES[axis(CubeCountX)]))
            }
            PlanePos => input(GpuOp::WaveId),
            UnitPosPlane => input(GpuOp::LaneId),
            UnitPos => {
                self.position(Scalar::U32, UnitPosZ, &[(CubeDimY, UnitPosY), (CubeDimX, UnitPosX)])?
            }
            AbsolutePosX => self.position(Scalar::U32, CubePosX, &[(CubeDimX, UnitPosX)])?,
            AbsolutePosY => self.position(Scalar::U32, CubePosY, &[(CubeDimY, UnitPosY)])?,
            AbsolutePosZ => self.position(Scalar::U32, CubePosZ, &[(CubeDimZ, UnitPosZ)])?,
            CubePos => self.position(
                self.index(),
                CubePosZ,
                &[(CubeCountY, CubePosY), (CubeCountX, CubePosX)],
            )?,
            AbsolutePos => self.position(self.index(), CubePos, &[(CubeDim, UnitPos)])?,
            // A cube's position in its cluster is 0.
            CubeCount => self.position(
                self.index(),
                CubeCountZ,
                &[(CubeCountY, CubePosCluster), (CubeCountX, CubePosCluster)],
            )?,
        })
    }

    /// From the outermost position inward, multiplies by a dimension's size and adds the position in it.
    fn position(
        &mut self,
        scalar: Scalar,
        outermost: Builtin,
        inner: &[(Builtin, Builtin)],
    ) -> Result<Number> {
        let read =
            |walk: &mut Self, builtin| walk.builtin(builtin).and_then(|it| walk.cast(it, scalar));
        inner.iter().try_fold(read(self, outermost)?, |outer, &(size, position)| {
            let (size, position) = (read(self, size)?, read(self, position)?);
            let start = self.integer(Opcode::Imul, outer, size);
            Ok(self.integer(Opcode::Iadd, start, position))
        })
    }

    pub(super) fn print(&mut self, format: &str, numbers: &[Number]) -> Result<()> {
        let text = Variable::constant(
            format!("format{}", self.module.variables().len()),
            format!("{format}\0"),
        );
        let mut operands = vec![self.builder.variable_address(&text)];
        self.module.add_variable(text);
        for &number in numbers {
            // As C does, so that the type's sign counts and not the format's.
            let promoted = match number.shape.scalar {
                scalar if !scalar.is_integer() => self.computable(number)?,
                scalar if scalar.ty().bits() < 32 => {
                    self.cast(number, Scalar::Signed(ir::types::I32))?
                }
                _ => number,
            };
            operands.push(self.value(promoted));
        }
        self.builder.gpu_effect(GpuOp::Printf(Stream::Stdout), &operands);
        Ok(())
    }
}
