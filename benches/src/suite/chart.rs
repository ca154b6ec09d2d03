//! Draws the side-by-side table as an SVG: a line for each kernel, a panel for each measure.

use super::table::Row;
use crate::geometric_mean;
use amdgpu_isa::Gpu;

const LEFT: usize = 130;
const TOP: usize = 56;
const LINE: usize = 13;
const PANEL: usize = 200;
const LONGEST_BAR: f64 = 150.0;

struct Panel {
    title: &'static str,
    value: fn(&Row) -> f64,
    decimals: usize,
    colour: &'static str,
}

const PANELS: [Panel; 5] = [
    Panel {
        title: "Times faster to compile",
        value: Row::speed_up,
        decimals: 0,
        colour: "#2a7ab9",
    },
    Panel {
        title: "The same from unoptimised IR",
        value: |row| row.raw_speed_up,
        decimals: 0,
        colour: "#5fa8d3",
    },
    Panel {
        title: "Instructions issued (less is better)",
        value: |row| row.ratio(|figures| figures.issued),
        decimals: 2,
        colour: "#d98b2b",
    },
    Panel {
        title: "Modelled cycles (less is better)",
        value: |row| row.ratio(|figures| figures.cycles),
        decimals: 2,
        colour: "#5a9e57",
    },
    Panel {
        title: "Throughput cycles (less is better)",
        value: |row| row.ratio(|figures| figures.throughput_cycles),
        decimals: 2,
        colour: "#8a62b0",
    },
];

/// The lines above the kernels'.
const MEANS: [&str; 2] = ["geometric mean", "of the heavy kernels"];

/// `clients` have only a speed-up, and come last.
pub fn draw(rows: &[Row], clients: &[(String, f64)], gpu: Gpu) -> String {
    let lines = MEANS.len() + rows.len() + clients.len();
    let (width, height) = (LEFT + PANELS.len() * PANEL, TOP + (lines + 1) * LINE);
    let mut elements = vec![
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="10">"#
        ),
        r#"<rect width="100%" height="100%" fill="white"/>"#.into(),
        format!(
            r#"<text x="8" y="18" font-size="13">Against LLVM 22 at -O2 on {gpu}. The dashed line is LLVM. Cycles come from a model, not from a GPU.</text>"#
        ),
    ];
    let names = rows.iter().map(|row| &*row.name).chain(clients.iter().map(|it| &*it.0));
    for (line, name) in MEANS.into_iter().chain(names).enumerate() {
        let (x, y, weight) = (LEFT - 8, TOP + line * LINE + 9, weight(line));
        elements.push(format!(r#"<text x="{x}" y="{y}" text-anchor="end"{weight}>{name}</text>"#));
    }
    for (index, panel) in PANELS.iter().enumerate() {
        let clients = if index == 0 { clients } else { &[] };
        panel.draw(rows, clients, LEFT + index * PANEL, &mut elements);
    }
    elements.join("\n") + "\n</svg>\n"
}

fn weight(line: usize) -> &'static str {
    if line < MEANS.len() { r#" font-weight="bold""# } else { "" }
}

impl Panel {
    fn draw(
        &self,
        rows: &[Row],
        clients: &[(String, f64)],
        left: usize,
        elements: &mut Vec<String>,
    ) {
        let Self { title, decimals, colour, .. } = *self;
        let all: Vec<_> = rows.iter().map(self.value).collect();
        let heavy: Vec<_> = rows.iter().filter(|row| row.is_heavy).map(self.value).collect();
        let mut values = [&[geometric_mean(&all), geometric_mean(&heavy)], &all[..]].concat();
        values.extend(clients.iter().map(|client| client.1));
        let scale = LONGEST_BAR / values.iter().copied().fold(1.0, f64::max);
        elements
            .push(format!(r#"<text x="{left}" y="{}" font-size="12">{title}</text>"#, TOP - 10));
        for (line, value) in values.iter().enumerate().filter(|(_, value)| !value.is_nan()) {
            let (top, length, weight) = (TOP + line * LINE, value * scale, weight(line));
            let (x, y) = (left as f64 + length.max(scale) + 4.0, top + 9);
            elements.push(format!(
                r#"<rect x="{left}" y="{top}" width="{length:.1}" height="10" fill="{colour}"/><text x="{x:.1}" y="{y}"{weight}>{value:.decimals$}×</text>"#
            ));
        }
        let (x, length) = (left as f64 + scale, values.len() * LINE);
        elements.push(format!(
            r#"<path d="M{x:.1} {TOP}v{length}" stroke="black" stroke-dasharray="3"/>"#
        ));
    }
}
