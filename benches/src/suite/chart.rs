//! Draws the side-by-side table as an SVG: a line for each kernel, a panel for each measure.

use super::table::Row;
use crate::geometric_mean;
use amdgpu_isa::Gpu;

const LEFT: usize = 130;
const TOP: usize = 56;
const LINE: usize = 13;
const PANEL: usize = 240;
const LONGEST_BAR: f64 = 180.0;

struct Panel {
    title: &'static str,
    value: fn(&Row) -> f64,
    decimals: usize,
    colour: &'static str,
}

const PANELS: [Panel; 4] = [
    Panel {
        title: "Times faster to compile",
        value: Row::speed_up,
        decimals: 0,
        colour: "#2a7ab9",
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

pub fn draw(rows: &[Row], rival: &str, gpu: Gpu) -> String {
    let (width, height) = (LEFT + PANELS.len() * PANEL, TOP + (rows.len() + 2) * LINE);
    let mut elements = vec![
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="10">"#
        ),
        r#"<rect width="100%" height="100%" fill="white"/>"#.into(),
        format!(
            r#"<text x="8" y="18" font-size="13">Against {rival} on {gpu}. The dashed line is LLVM. Cycles come from a model, not from a GPU.</text>"#
        ),
    ];
    let names = std::iter::once("geometric mean").chain(rows.iter().map(|row| &*row.name));
    for (line, name) in names.enumerate() {
        let (x, y, weight) = (LEFT - 8, TOP + line * LINE + 9, weight(line));
        elements.push(format!(r#"<text x="{x}" y="{y}" text-anchor="end"{weight}>{name}</text>"#));
    }
    for (index, panel) in PANELS.iter().enumerate() {
        panel.draw(rows, LEFT + index * PANEL, &mut elements);
    }
    elements.join("\n") + "\n</svg>\n"
}

fn weight(line: usize) -> &'static str {
    if line == 0 { r#" font-weight="bold""# } else { "" }
}

impl Panel {
    fn draw(&self, rows: &[Row], left: usize, elements: &mut Vec<String>) {
        let Self { title, decimals, colour, .. } = *self;
        let mut values: Vec<_> = rows.iter().map(self.value).collect();
        values.insert(0, geometric_mean(&values));
        let scale = LONGEST_BAR / values.iter().copied().fold(1.0, f64::max);
        elements
            .push(format!(r#"<text x="{left}" y="{}" font-size="12">{title}</text>"#, TOP - 10));
        for (line, value) in values.iter().enumerate() {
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
