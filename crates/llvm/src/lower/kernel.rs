//! Kernels: their properties, and their arguments laid out exactly as LLVM lays them out, so that
//! the same bytes launch either compiler's code.

use cranelift_amdgpu::cranelift_codegen::ir::types::{I32, I64};
use cranelift_amdgpu::cranelift_codegen::ir::{self, AbiParam, Value};
use cranelift_amdgpu::{Argument, Kernel, Mode};

use super::Lowering;
use super::address::{Address, Home};
use super::bulk::Source;
use super::memory::Place;
use super::value::{Lowered, Scalar, container};
use crate::error::{Result, bail, over_limit, unsupported};
use crate::lexer::plain_name;
use crate::syntax::{Flags, Name, Opcode, Parameter};
use crate::types::{Type, TypeId, space};

impl Lowering<'_, '_> {
    pub(super) fn kernel(mut self) -> Result<Kernel> {
        let (syntax, function) = (self.syntax, self.function);
        if function.result != TypeId::VOID {
            bail!(self.emit.at, "a kernel must return `void`");
        }
        let parameters = &syntax.parameters[function.parameters.range()];
        if parameters.len() > usize::from(u16::MAX) {
            over_limit!(self.emit.at, "a kernel may have at most {} arguments", u16::MAX);
        }
        let mut arguments = Vec::with_capacity(parameters.len());
        for parameter in parameters {
            let local = &syntax[parameter.local];
            self.emit.at = local.at;
            let (argument, value) = self.argument(parameter)?;
            self.count_kernarg_bytes(parameter)?;
            let value = self.bounded(value, parameter.attributes.max);
            self.bind(parameter.local, value);
            self.check_budget()?;
            arguments.push(match local.name {
                Name::Text(name) => argument.with_name(plain_name(name)),
                Name::Number(_) => argument,
            });
        }

        let has_no_nans = self.has_no_nans();
        let mut kernel = Kernel::new(plain_name(syntax[function.global].name), self.body()?)
            .with_mode(Mode::UncheckedDivision)
            .with_mode(Mode::UncheckedConversion)
            // `llc` does this whatever the flags.
            .with_mode(Mode::ReassociateAtomics);
        for (index, argument) in arguments.into_iter().enumerate() {
            kernel = kernel.with_argument(index, argument);
        }
        if has_no_nans {
            kernel = kernel.with_mode(Mode::NoNans);
        }
        let attributes = function.attributes;
        // Like LLVM, take a maximum that the hardware can't reach as no promise at all.
        if let Some(size @ 1..=1024) = attributes.max_workgroup_size {
            kernel = kernel.with_max_workgroup_size(size);
        }
        if let Some(shape) = attributes.required_workgroup_size {
            kernel = kernel.with_workgroup_size(shape);
        }
        // LLVM ignores an empty range, and Triton writes "0, 0" for no wish.
        match attributes.waves {
            Some((least @ 1.., None)) => kernel = kernel.with_min_occupancy(least),
            Some((least @ 1.., Some(most))) if least <= most => {
                kernel = kernel.with_min_occupancy(least).with_max_occupancy(most);
            }
            _ => {}
        }
        Ok(self.modes.iter().fold(kernel, Kernel::with_mode))
    }

    /// Whether the kernel computes with floats, and always under `nnan`.
    fn has_no_nans(&self) -> bool {
        let syntax = self.syntax;
        let blocks = &syntax.blocks[self.function.blocks.range()];
        let mut computes = false;
        for instruction in blocks.iter().flat_map(|block| syntax.instructions(block)) {
            let operands = syntax.operands(instruction.operands);
            let takes_floats = || operands.iter().any(|operand| self.is_float(operand.ty));
            match instruction.opcode {
                // The mode would reach into a helper, which makes its own promises.
                Opcode::Call if !self.shared.builtins.has(&operands[0]) => return false,
                Opcode::Float(_) | Opcode::FCmp(_) | Opcode::AtomicRmw(..) | Opcode::Call
                    if takes_floats() =>
                {
                    if !instruction.flags.contains(Flags::NO_NANS) {
                        return false;
                    }
                    computes = true;
                }
                _ => {}
            }
        }
        computes
    }

    fn count_kernarg_bytes(&mut self, Parameter { ty, attributes, .. }: &Parameter) -> Result<()> {
        let pointee = attributes.by_reference.or(attributes.by_value);
        let layout = self.layout(pointee.unwrap_or(*ty))?;
        let align = pointee.and(attributes.align).map_or(layout.align, u64::from);
        self.kernarg_bytes = self.kernarg_bytes.next_multiple_of(align) + layout.size;
        Ok(())
    }

    fn clif_parameter(&mut self, ty: ir::Type) -> Value {
        self.emit.func.signature.params.push(AbiParam::new(ty));
        self.emit.func.dfg.append_block_param(self.emit.entry, ty)
    }

    fn argument(&mut self, parameter: &Parameter) -> Result<(Argument, Lowered)> {
        let (ty, attributes) = (parameter.ty, parameter.attributes);
        self.count_scalars(ty)?;
        let (argument, scalar) = match self.types.get(ty) {
            Type::Pointer(space) => match attributes.by_reference.or(attributes.by_value) {
                Some(pointee) => self.referenced_argument(pointee, space, attributes.align)?,
                None if matches!(space, space::BUFFER | space::RESOURCE) => {
                    let (argument, place) = self.bytes_argument(ty, None)?;
                    return Ok((argument, self.read_value(place, ty)?));
                }
                None if space == space::PRIVATE => {
                    let offset = self.clif_parameter(I32);
                    let offset = self.single(TypeId::I32, Scalar::Value(offset));
                    return Ok((Argument::value(), self.bits_to_pointers(offset, ty)));
                }
                None => self.pointer_argument(parameter, space),
            },
            Type::Int(bits) => {
                let value = self.clif_parameter(container(bits));
                let argument = Argument::value().with_kernarg_align(self.layout(ty)?.align as u32);
                (argument, Scalar::Value(self.emit.wrap(value, bits)))
            }
            Type::Vector(..) | Type::Array(..) | Type::Struct(_) | Type::WideInt(_) => {
                let (argument, place) = self.bytes_argument(ty, None)?;
                return Ok((argument, self.read_value(place, ty)?));
            }
            _ => (Argument::value(), Scalar::Value(self.clif_parameter(self.clif_type(ty)))),
        };
        Ok((argument, self.single(ty, scalar)))
    }

    /// The host can't name LDS or a stack, so a flat pointer from it is global.
    fn pointer_argument(&mut self, parameter: &Parameter, space: u32) -> (Argument, Scalar) {
        let (mut argument, ty, home) = match space {
            space::LDS => (Argument::lds_pointer(), I32, Home::Lds),
            _ => (Argument::pointer(), I64, Home::Global),
        };
        if parameter.attributes.no_alias {
            argument = argument.with_noalias();
        }
        if parameter.attributes.read_only || space == space::CONSTANT {
            argument = argument.with_readonly();
        }
        if let Some(align) = parameter.attributes.align {
            argument = argument.with_align(align);
        }
        let address = Address { nullable: true, ..Address::object(self.clif_parameter(ty), home) };
        (argument, Scalar::Address(address))
    }

    /// A `byref` or `byval` pointer, whose pointee is what the host passes.
    fn referenced_argument(
        &mut self,
        pointee: TypeId,
        space: u32,
        align: Option<u32>,
    ) -> Result<(Argument, Scalar)> {
        let (argument, place) = self.bytes_argument(pointee, align)?;
        let address = match space {
            space::LDS => unsupported!(self.emit.at, "an argument's bytes can't be in LDS"),
            space::BUFFER | space::RESOURCE => {
                unsupported!(self.emit.at, "an argument's bytes can't be in a buffer")
            }
            space::PRIVATE => {
                let size = self.layout(pointee)?.size;
                let copy = self.stack_slot(size, place.align)?;
                self.copy_bytes(Place::new(copy, place.align), Source::Memory(place), size);
                copy
            }
            _ => place.address,
        };
        Ok((argument, Scalar::Address(address)))
    }

    fn bytes_argument(&mut self, ty: TypeId, align: Option<u32>) -> Result<(Argument, Place)> {
        let layout = self.layout(ty)?;
        let align = align.map_or(layout.align, u64::from);
        let (Ok(size), Ok(kernarg_align)) = (u32::try_from(layout.size), u32::try_from(align))
        else {
            over_limit!(self.emit.at, "an argument of type `{}` is too large", self.types.show(ty));
        };
        let address = Address::object(self.clif_parameter(I64), Home::Global);
        let place = Place { constant: true, ..Place::new(address, align) };
        Ok((Argument::bytes(size).with_kernarg_align(kernarg_align), place))
    }
}
