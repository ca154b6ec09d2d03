//! Kernels whose control flow grows in the ways that tempt a compiler into quadratic time.

use anyhow::Result;
use cranelift_amdgpu::Module;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Graph {
    /// Each branch holds all later ones.
    Nested,
    /// Each stage may leave for the same block.
    Exits,
    /// The same within a loop, and each exit does something first.
    LoopExits,
    /// Each stage goes on to the next or to a distant one, and there are two ways in.
    Irreducible,
    /// Blocks that only follow each other.
    Chain,
}

impl Graph {
    /// Lanes disagree about the branches if it is `divergent`.
    pub fn module(self, stages: usize, divergent: bool) -> Result<Module> {
        let (end, seed) = (stages + 1, if divergent { "v2" } else { "v1" });
        let start = match self {
            Self::Irreducible => format!("brif v1, block1({seed}), block2({seed})"),
            _ => format!("jump block1({seed})"),
        };
        let mut text = format!(
            "function %graph(i64, i32) {{
            fn0 = %workitem_id_x() -> i32
            block0(v0: i64, v1: i32):
                v2 = call fn0()
                v3 = uextend.i64 v2
                v4 = iconst.i64 20
                v5 = ishl v3, v4
                v6 = iadd v0, v5
                {start}\n"
        );
        (1..=stages).for_each(|stage| text += &self.stage(stage, stages));
        let finish = match self {
            Self::Nested => format!("jump block{}", end + stages),
            Self::LoopExits | Self::Irreducible => {
                format!("brif v7, block1(v7), block{}(v7)", 2 * end)
            }
            _ => format!("jump block{}(v7)", 2 * end),
        };
        text += &format!(
            "block{end}(v7: i32): {finish}\nblock{}(v8: i32): store v8, v6\nreturn\n}}",
            2 * end
        );
        Ok(Module::parse(&text)?)
    }

    fn stage(self, stage: usize, stages: usize) -> String {
        let [old, factor, product, new, test] = [0, 1, 2, 3, 4].map(|value| 10 * stage + value);
        let (next, side, last) = (stage + 1, stages + 1 + stage, 2 * (stages + 1));
        let store = format!("store v{new}, v6+{}", 4 * stage);
        let branch = format!("brif v{test}, block{next}(v{new})");
        let end = match self {
            Self::Nested if stage == 1 => {
                format!("{branch}, block{side}\nblock{side}: jump block{last}(v1)")
            }
            Self::Nested => format!(
                "{branch}, block{side}\nblock{side}: store v1, v6-{}\njump block{}",
                4 * stage,
                side - 1
            ),
            Self::Exits => format!("{branch}, block{last}(v{new})"),
            Self::LoopExits => format!(
                "{branch}, block{side}\nblock{side}: store v{product}, v6-4\njump block{last}(v{new})"
            ),
            Self::Irreducible => format!("{branch}, block{}(v{product})", stage * 37 % stages + 1),
            Self::Chain => format!("jump block{next}(v{new})"),
        };
        format!(
            "block{stage}(v{old}: i32):
                v{factor} = iconst.i32 {}
                v{product} = imul v{old}, v{factor}
                v{new} = bxor v{product}, v1
                {store}
                v{test} = icmp ult v{new}, v{product}
                {end}\n",
            1001 + 6 * stage
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use clap::ValueEnum;
    use cranelift_amdgpu::{Compiler, Options};

    #[test]
    fn code_grows_as_the_graph_does() {
        let mut compiler = Compiler::new("gfx1100".parse().unwrap(), Options::new());
        for (&graph, divergent) in
            Graph::value_variants().iter().flat_map(|it| [(it, false), (it, true)])
        {
            let [small, large] = [40, 160].map(|stages| {
                let object = compiler.compile(&graph.module(stages, divergent).unwrap()).unwrap();
                object.kernels()[0].code_bytes
            });
            assert!((3 * small..6 * small).contains(&large), "{graph:?}: {small} to {large} bytes");
        }
    }
}
