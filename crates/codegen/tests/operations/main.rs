//! Runs GPU operations on the emulator, and compares each lane with a model on the host.

mod arithmetic;
mod atomics;
mod fragments;
mod indexing;
mod launch;
mod matrix;
mod narrow_numbers;
mod number;
mod patterns;
mod scale;
mod subgroups;
mod wave_atomics;

use amdgpu_emu::{Device, Launch};
use cranelift_amdgpu::{Compiler, Module, OptLevel, Options};

/// One GPU of each instruction set.
const GPUS: [&str; 7] = ["gfx1100", "gfx942", "gfx1201", "gfx1030", "gfx90a", "gfx1151", "gfx950"];
/// One wave of 64, or two of 32.
const LANES: usize = 64;
/// A lane's row in memory has three inputs and a result, each this long.
const FIELD: usize = 64;

type Row = [[u8; FIELD]; 4];

/// Deals out GPUs and optimisation levels, so that many cases together cover them all.
struct Bench {
    compilers: Vec<(&'static str, Compiler)>,
    turn: usize,
    rng: fastrand::Rng,
}

/// A compiled test kernel.
struct Loaded {
    device: Device,
    module: amdgpu_emu::Module,
    wave_size: usize,
    /// For a failure's message.
    description: String,
}

impl Bench {
    fn new(gpus: &[&'static str]) -> Self {
        let compiler = |level, gpu: &'static str| {
            (gpu, Compiler::new(gpu.parse().unwrap(), Options::new().with_opt_level(level)))
        };
        let levels = [OptLevel::Speed, OptLevel::None];
        let compilers =
            levels.iter().flat_map(|&level| gpus.iter().map(move |gpu| compiler(level, gpu)));
        Self { compilers: compilers.collect(), turn: 0, rng: fastrand::Rng::with_seed(3) }
    }

    /// Compiles for the next GPU in turn. `body` runs in the active lanes, with its inputs in `v1`
    /// to `v3` and the lane's number in `v4`, and leaves its result in `v99`. `v0` is the address of
    /// a spare buffer, and `v12` that of the lane's row.
    fn load(&mut self, declarations: &str, inputs: &[&str], body: &str) -> Loaded {
        let load = |(index, ty)| format!("v{} = load.{ty} v12+{}\n", index + 1, index * FIELD);
        let loads: String = inputs.iter().enumerate().map(load).collect();
        let text = format!(
            ";! lds %shared size=1024
             ;! kernel workgroup_size={LANES}
             function %test(i64, i64, i64) {{
                 fn9 = %workitem_id_x() -> i32
                 {declarations}
             block0(v0: i64, v5: i64, v6: i64):
                 v4 = call fn9()
                 v7 = uextend.i64 v4
                 v8 = iconst.i64 {}
                 v9 = imul v7, v8
                 v12 = iadd v5, v9
                 {loads}
                 v10 = ushr v6, v4
                 v11 = iconst.i64 1
                 v13 = band v10, v11
                 brif v13, block1, block9
             block1:
                 {body}
                 store v99, v12+{}
                 jump block9
             block9:
                 return
             }}",
            size_of::<Row>(),
            3 * FIELD
        );
        self.turn = (self.turn + 1) % self.compilers.len();
        let (gpu, compiler) = &mut self.compilers[self.turn];
        let description = format!("{gpu}, compiler {}:\n{declarations}\n{body}\n", self.turn);
        let object = Module::parse(&text).and_then(|module| compiler.compile(&module));
        let object =
            object.unwrap_or_else(|error| panic!("{description}{}", error.report("test", &text)));
        let mut device = Device::new(gpu.parse().unwrap());
        let module = device.load(object.bytes()).unwrap();
        if let Some(finding) = amdgpu_emu::check(module.object()).first() {
            panic!("{description}{finding}");
        }
        Loaded { wave_size: device.gpu().wave_size() as usize, device, module, description }
    }

    /// Masks with every lane, most, a few, and a single one in the second half.
    fn masks(&mut self) -> [u64; 4] {
        let [first, second, third] = [(); 3].map(|()| self.rng.u64(..));
        [u64::MAX, first | second, first & second & third, 1 << self.rng.u32(32..64)]
    }
}

impl Loaded {
    fn run_rows(&mut self, active: u64, rows: &mut [Row]) {
        let data = self.device.upload(rows.as_flattened().as_flattened()).unwrap();
        let spare = self.device.allocate(1024).unwrap();
        let arguments = [spare, data, active].map(u64::to_le_bytes);
        let arguments = arguments.each_ref().map(|bytes| &bytes[..]);
        let launch = Launch::new([1; 3], [LANES as u32, 1, 1], &arguments);
        if let Err(error) = self.device.launch(&self.module, "test", &launch) {
            panic!("{}{error}", self.description);
        }
        self.device.read(data, rows.as_flattened_mut().as_flattened_mut()).unwrap();
    }

    /// Compares each active lane's result with `expected(lane)`, unless that leaves it open.
    fn check(&mut self, active: u64, inputs: &[&[u64]], expected: impl Fn(usize) -> Option<u128>) {
        let mut rows = vec![[[0; FIELD]; 4]; LANES];
        for (lane, row) in rows.iter_mut().enumerate() {
            for (field, values) in row.iter_mut().zip(inputs) {
                field[..8].copy_from_slice(&values[lane].to_le_bytes());
            }
        }
        self.run_rows(active, &mut rows);
        for (lane, row) in rows.iter().enumerate() {
            let result = u128::from_le_bytes(row[3][..16].try_into().unwrap());
            let wanted = if active >> lane & 1 == 0 { 0 } else { expected(lane).unwrap_or(result) };
            let own: Vec<_> = inputs.iter().map(|values| values[lane]).collect();
            let context = &self.description;
            assert!(
                result == wanted,
                "{context}lane {lane} of {active:x} with {own:x?}: {result:x}, not {wanted:x}"
            );
        }
    }
}
