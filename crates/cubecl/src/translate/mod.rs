//! Turns CubeCL's IR into CLIF, in one walk and with none of CubeCL's passes.
//!
//! Each topic's module adds its operations to a [`Table`]. Nothing here optimises, beyond not
//! emitting what is constant or unused: the compiler does that for every front end.

mod arithmetic;
mod atomics;
mod control;
mod conversions;
mod inputs;
mod matrices;
mod memory;
mod numbers;
mod planes;
mod types;
mod variables;
mod vectors;

use std::any::TypeId;

use cranelift_amdgpu::cranelift_codegen::ir::{self, AbiParam, InstBuilder};
use cranelift_amdgpu::cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use cranelift_amdgpu::{Argument, Kernel, Mode, Module, Target};
use cubecl_server::kernel::{BufferIOAttr, KernelDefinition};
use pliron::attribute::Attribute;
use pliron::context::{Context, Ptr};
use pliron::operation::Operation;
use pliron::r#type::TypeHandle;
use rustc_hash::FxHashMap;

use self::inputs::{Binding, Known};
use self::memory::Pointer;
use self::numbers::Number;
use self::types::Type;
use self::variables::Variables;

/// Why a kernel can't be translated.
pub(crate) struct Refusal(pub String);

type Result<T, E = Box<Refusal>> = std::result::Result<T, E>;

fn refuse<T>(cause: impl Into<String>) -> Result<T> {
    Err(Box::new(Refusal(cause.into())))
}

/// One of CubeCL's operations.
type Op = Ptr<Operation>;

/// Emits an operation, and gives its result if it has one.
type Handler = fn(&mut Walk, Op) -> Result<Option<Item>>;

/// How each kind of operation is translated, and whether it is needed if its result isn't.
#[derive(Default)]
struct Table(FxHashMap<TypeId, (Handler, bool)>);

impl Table {
    fn pure<Kind: pliron::op::Op>(&mut self, handler: Handler) {
        self.0.insert(TypeId::of::<Kind>(), (handler, false));
    }

    fn effect<Kind: pliron::op::Op>(&mut self, handler: Handler) {
        self.0.insert(TypeId::of::<Kind>(), (handler, true));
    }
}

/// What one of CubeCL's values has become.
#[derive(Clone, Copy)]
enum Item {
    Number(Number),
    Pointer(Pointer),
    /// A slice or an array: where its items start in [`Walk::fields`], and how many there are.
    Fields(u32, u32),
    /// A pointer to the local variable with this index, which is kept in registers.
    Variable(u32),
}

pub(crate) struct Translation {
    pub module: Module,
    pub io: Vec<BufferIOAttr>,
    pub shared_bytes: usize,
}

pub(crate) struct Translator {
    target: Target,
    table: Table,
    builder_context: FunctionBuilderContext,
}

/// The state of one kernel's translation.
struct Walk<'a> {
    target: Target,
    table: &'a Table,
    context: &'a Context,
    kernel: &'a KernelDefinition,
    builder: FunctionBuilder<'a>,
    module: Module,
    items: FxHashMap<pliron::value::Value, Item>,
    types: FxHashMap<TypeHandle, Type>,
    fields: Vec<Item>,
    /// The lanes of the vectors that are held apart.
    lanes: Vec<ir::Value>,
    variables: Variables,
    known: Known,
    bindings: Vec<Binding>,
    /// The address of the launch's scalars and metadata.
    info: ir::Value,
    shared_bytes: usize,
    /// How many regions the walk is inside.
    depth: u32,
}

impl Translator {
    pub fn new(target: Target) -> Self {
        let mut table = Table::default();
        for register in [
            arithmetic::register,
            atomics::register,
            control::register,
            conversions::register,
            inputs::register,
            matrices::register,
            memory::register,
            numbers::register,
            planes::register,
            vectors::register,
        ] {
            register(&mut table);
        }
        Self { target, table, builder_context: FunctionBuilderContext::new() }
    }

    pub fn run(&mut self, kernel: &KernelDefinition) -> Result<Translation, Refusal> {
        let outcome = self.translate(kernel);
        // An unfinished function leaves its state behind.
        outcome.map_err(|refusal| {
            self.builder_context = FunctionBuilderContext::new();
            *refusal
        })
    }

    fn translate(&mut self, kernel: &KernelDefinition) -> Result<Translation> {
        let context = kernel.body.ctx();
        let body = kernel.body.state().entry_func.get_entry_block(context);
        let buffers: Vec<_> = body.deref(context).arguments().collect();
        let mut function = ir::Function::new();
        function.signature.params = vec![AbiParam::new(ir::types::I64); buffers.len() + 1];
        let mut builder = FunctionBuilder::new(&mut function, &mut self.builder_context);
        let entry = builder.create_block();
        builder.append_block_params_for_function_params(entry);
        builder.switch_to_block(entry);
        builder.seal_block(entry);
        let addresses = builder.block_params(entry).to_vec();

        let mut walk = Walk {
            target: self.target,
            table: &self.table,
            context,
            kernel,
            builder,
            module: Module::new(),
            items: FxHashMap::default(),
            types: FxHashMap::default(),
            fields: Vec::new(),
            lanes: Vec::new(),
            variables: Variables::default(),
            known: Known::default(),
            bindings: Vec::new(),
            info: addresses[buffers.len()],
            shared_bytes: 0,
            depth: 0,
        };
        buffers
            .into_iter()
            .zip(addresses)
            .try_for_each(|(buffer, address)| walk.bind(buffer, address))?;
        walk.region(body)?;
        walk.builder.ins().return_(&[]);
        let Walk { builder, mut module, bindings, shared_bytes, .. } = walk;
        builder.finalize(self.target.frontend_config());

        let settings = &kernel.settings;
        let name = if settings.kernel_name.is_empty() { "kernel" } else { &settings.kernel_name };
        let described = Kernel::new(name, function)
            .with_workgroup_size([settings.cube_dim.x, settings.cube_dim.y, settings.cube_dim.z])
            .with_mode(Mode::Fuse)
            .with_mode(Mode::UncheckedDivision)
            .with_argument(
                bindings.len(),
                Argument::pointer().with_readonly().with_noalias().with_align(8),
            );
        let arguments = inputs::arguments(&bindings).enumerate();
        module.add_kernel(
            arguments.fold(described, |kernel, (index, it)| kernel.with_argument(index, it)),
        );
        Ok(Translation { module, io: bindings.iter().map(Binding::io).collect(), shared_bytes })
    }
}

impl Walk<'_> {
    fn operation(&mut self, op: Op) -> Result<()> {
        let object = Operation::get_op_dyn(op, self.context);
        let Some(&(handler, has_effect)) = self.table.0.get(&object.as_any().type_id()) else {
            return refuse(format!("`{}` is not supported on AMD GPUs", object.get_opid()));
        };
        if (has_effect || op.deref(self.context).has_use())
            && let Some(result) = handler(self, op)?
        {
            self.items.insert(op.deref(self.context).get_result(0), result);
        }
        Ok(())
    }

    /// `op`, which the table has found to be of this kind.
    fn as_kind<Kind: pliron::op::Op>(&self, op: Op) -> Kind {
        Kind::from_operation(op)
    }

    /// The attribute of an operation that has only one of that type. It spares a search by name.
    fn attribute<Kind: Attribute + Copy>(&self, op: Op) -> Option<Kind> {
        op.deref(self.context).attributes.0.values().find_map(|it| it.downcast_ref().copied())
    }

    fn operand(&self, op: Op, index: usize) -> Result<Item> {
        self.item(op.deref(self.context).get_operand(index))
    }

    fn operands(&self, op: Op) -> Result<Vec<Item>> {
        op.deref(self.context).operands().map(|value| self.item(value)).collect()
    }

    fn item(&self, value: pliron::value::Value) -> Result<Item> {
        self.items
            .get(&value)
            .map_or_else(|| refuse("a value is used before it is defined"), |&item| Ok(item))
    }

    fn group(&mut self, items: impl IntoIterator<Item = Item>) -> Item {
        let start = self.fields.len();
        self.fields.extend(items);
        Item::Fields(start as u32, (self.fields.len() - start) as u32)
    }

    fn fields_of(&self, start: u32, count: u32) -> Vec<Item> {
        self.fields[start as usize..][..count as usize].to_vec()
    }
}
